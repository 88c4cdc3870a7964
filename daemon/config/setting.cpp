#include "config/setting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include "base/secrets.h"
#include "config/values.h"

namespace runnerwatch::config {
namespace {

namespace fs = std::filesystem;

std::string remedy_for_unknown(const std::string& key, const std::vector<std::string_view>& allowed) {
  if (key == "<<") return "YAML's merge key isn't supported, so write those keys out";
  if (contains(key, "\u00a0")) return "it has a non-breaking space; type a plain one";
  if (contains(key, "\r")) return "lines end in CR alone; save the file with LF or CRLF";
  const std::string typed = lower(key);
  const auto distance = [&](std::string_view known) {
    return known.starts_with(typed + "_") ? 1 : edit_distance(typed, known);
  };
  const std::string_view nearest = std::ranges::min(allowed, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, nearest.size() / 4))
    return fmt::format("did you mean {}?", nearest);
  return fmt::format("the keys here are {}", fmt::join(allowed, ", "));
}

// What a word processor or a chat program leaves behind looks right, and would silently match nothing.
void refuse_typography(const Setting& setting, std::string_view text) {
  for (const char* quote : {"“", "‘", "„"}) {
    if (text.starts_with(quote)) setting.fail("has curly quotes; type straight ones");
  }
  if (text.starts_with("\u00a0") || text.ends_with("\u00a0"))
    setting.fail("has a non-breaking space; type a plain one");
}

}  // namespace

Setting::Setting(const Document& document, const YAML::Node& node, std::string path, int line)
    : document_(&document), node_(node), path_(std::move(path)), line_(line) {}

Setting Setting::child(const YAML::Node& key, const YAML::Node& value) const {
  const std::string name = excerpt_without_secrets(key.Scalar(), 60);
  return {*document_, value, path_.empty() ? name : path_ + "." + name, key.Mark().line + 1};
}

void Setting::expect_keys(const std::vector<std::string_view>& allowed) const {
  if (node_.IsNull()) return;
  if (!node_.IsMap())
    fail(fmt::format("expected keys with values, such as \"{}: …\", with a space after the colon", allowed.front()));
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    const Setting setting = child(entry.first, entry.second);
    const std::string& key = entry.first.Scalar();
    if (!holds(allowed, key)) setting.fail("unknown key; " + remedy_for_unknown(key, allowed));
    if (!seen.insert(key).second) setting.fail("duplicate key; keep only one");
  }
}

std::optional<Setting> Setting::find(std::string_view key) const {
  if (!node_.IsMap()) return std::nullopt;
  for (const auto& entry : node_) {
    if (entry.first.Scalar() == key) return child(entry.first, entry.second);
  }
  return std::nullopt;
}

std::vector<std::pair<std::string, Setting>> Setting::entries() const {
  if (!node_.IsNull() && !node_.IsMap()) fail("expected names with values, such as {X-Scope-OrgID: team}");
  std::vector<std::pair<std::string, Setting>> entries;
  for (const auto& entry : node_) entries.emplace_back(entry.first.Scalar(), child(entry.first, entry.second));
  return entries;
}

std::vector<Setting> Setting::items(std::size_t most) const {
  if (node_.IsNull()) return {};
  if (!node_.IsSequence()) fail("expected a list; start each entry with \"- \"");
  if (node_.size() > most) fail(fmt::format("has more than {} entries", most));
  std::vector<Setting> items;
  for (const auto& item : node_) {
    items.emplace_back(*document_, item, fmt::format("{}[{}]", path_, items.size()),
                       item.IsNull() ? line_ : item.Mark().line + 1);
  }
  return items;
}

std::vector<Setting> Setting::one_or_more() const { return node_.IsScalar() ? std::vector{*this} : items(); }

std::string Setting::text() const {
  if (!node_.IsNull() && !node_.IsScalar()) fail("expected a single value, not a list or keys");
  const std::string_view value = node_.IsNull() ? "" : trim(node_.Scalar());
  if (value.empty()) fail("has no value; give one, in quotes if it starts with #, or remove the key");
  refuse_typography(*this, value);
  return std::string(value);
}

std::vector<std::string> Setting::words() const {
  if (node_.IsScalar() && contains(text(), " "))
    fail("no shell splits this; write a list of words, such as [/usr/local/bin/recycle, --force]");
  std::vector<std::string> words;
  for (const Setting& word : one_or_more()) words.push_back(word.node_.IsScalar() ? word.node_.Scalar() : word.text());
  return words;
}

fs::path Setting::path() const {
  // Expanded, it would mean one place to the service and another to a command under sudo.
  if (text().starts_with('~')) fail("only a shell knows ~; write the whole path");
  return text();
}

fs::path Setting::file() const {
  const fs::path name = path();
  const fs::path credentials = document_->environment("CREDENTIALS_DIRECTORY");
  std::error_code ignored;
  const bool is_handed_over = !credentials.empty() && fs::exists(credentials / name, ignored);
  fs::path found = (is_handed_over ? credentials : document_->file.parent_path()) / name;
  if (document_->named_files) document_->named_files->push_back(found);
  return found;
}

std::string Setting::secret() const {
  // The error for a missing file would print it.
  for (const char* start :
       {"ghp_", "gho_", "ghs_", "github_pat_", "-----BEGIN", "xoxb-", "xapp-", "xoxp-", "https://", "http://"}) {
    if (text().starts_with(start)) fail("this is the secret itself; put it in a file, and name that file here");
  }
  if (!reads_secrets()) return "https://unread.invalid";
  const fs::path path = file();
  const std::string contents = checked([&] { return read_file(path); });
  if (contents.starts_with("\xFF\xFE")) fail(text() + " is in UTF-16; save it as UTF-8");
  const std::string_view secret = trim(without_byte_order_mark(contents));
  if (secret.empty()) {
    fail(fmt::format("{} is empty or missing; put the secret in {}", text(),
                     (document_->file.parent_path() / text()).string()));
  }
  return std::string(secret);
}

std::string Setting::token() const {
  return checked([&] { return values::token(secret()); });
}

std::filesystem::path Setting::certificates() const {
  if (!reads_secrets()) return {};
  std::filesystem::path named = file();
  // It is read more than once, which a pipe can't be.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(named, ignored) || !net::holds_certificates(named))
    fail(fmt::format("can't read certificates from {}; name a readable regular file in PEM format", named.string()));
  return named;
}

void Setting::fail(std::string_view problem) const {
  const std::string place = document_->file.empty() ? "" : fmt::format("{}:{}: ", document_->file.string(), line_);
  throw Error(fmt::format("{}{}{}{}", place, path_, path_.empty() ? "" : ": ", without_secrets(std::string(problem))));
}

Setting read_root(const Document& document) {
  if (document.file.empty()) return {document, YAML::Node(), "", 1};
  const YAML::Node root = read_yaml(document.file);
  return {document, root, "", root.IsNull() ? 1 : root.Mark().line + 1};
}

}  // namespace runnerwatch::config

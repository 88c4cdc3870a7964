#include "host/installation.h"

#include <algorithm>

#include <boost/json/parse.hpp>

#include "base/text.h"

namespace runnerwatch::host {
namespace {

namespace json = boost::json;

constexpr std::size_t longest_settings = std::size_t{64} << 10;
constexpr std::size_t longest_name = 200;

// For a file that the diagnosis can do without.
std::optional<std::string> read_if_plain(const Directory& home, const std::string& file, std::size_t most_bytes) try {
  return home.read(file, most_bytes);
} catch (const Unreadable&) {
  return std::nullopt;
}

std::optional<json::object> settings_in(const Directory& home, const std::string& file, bool has_a_fallback) {
  const auto bytes = has_a_fallback ? read_if_plain(home, file, longest_settings) : home.read(file, longest_settings);
  if (!bytes) return std::nullopt;
  boost::system::error_code ignored;
  json::value settings = json::parse(without_byte_order_mark(*bytes), ignored);
  if (!settings.is_object() && has_a_fallback) return std::nullopt;
  if (!settings.is_object()) throw Unreadable(file + " is not a JSON object; run config.sh again");
  // The runner ignores the case of a key, and a just-in-time configuration has them in another.
  json::object by_lower_key;
  for (auto& entry : settings.get_object()) by_lower_key[lower(entry.key())] = std::move(entry.value());
  return by_lower_key;
}

std::string text_in(const json::object& settings, std::string_view key) {
  const json::value* value = settings.if_contains(key);
  return value && value->is_string() ? std::string(value->get_string()) : "";
}

bool flag_in(const json::object& settings, std::string_view key) {
  const json::value* value = settings.if_contains(key);
  return value && (*value == true || lower(text_in(settings, key)) == "true");
}

// A self-update makes bin a link to a folder beside it.
std::string installed_version(const Directory& home) try {
  const std::string target = home.target_of_link("bin").value_or("bin");
  const std::string name = target.substr(target.rfind('/') + 1);
  const auto bin = name.starts_with("bin") ? home.child(name) : std::nullopt;
  const std::string manifest = bin ? bin->read("Runner.Listener.deps.json", 4096).value_or("") : "";
  constexpr std::string_view marker = "\"Runner.Listener/";
  const std::size_t at = manifest.find(marker);
  return at == std::string::npos ? "" : version_at_start_of(std::string_view(manifest).substr(at + marker.size()));
} catch (const Unreadable&) {
  return "";
}

}  // namespace

Installation read_installation(const Directory& home) {
  Installation installation{.version = installed_version(home)};
  const std::string unit(trim(read_if_plain(home, ".service", 512).value_or("")));
  if (is_a_runners_unit(unit)) installation.unit = unit;
  auto settings = settings_in(home, ".runner_migrated", true);
  if (!settings) settings = settings_in(home, ".runner", false);
  if (!settings) return installation;
  installation.is_registered = true;
  installation.name = shorten(text_in(*settings, "agentname"), longest_name);
  if (const std::string folder = text_in(*settings, "workfolder"); !folder.empty()) installation.work_folder = folder;
  installation.updates_are_off = flag_in(*settings, "disableupdate");
  installation.is_ephemeral = flag_in(*settings, "ephemeral");
  return installation;
}

bool is_a_runners_unit(std::string_view name) {
  return name.starts_with("actions.runner.") && name.ends_with(".service") &&
         lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-:") == std::string::npos;
}

std::string version_at_start_of(std::string_view text) {
  const std::string_view version = text.substr(0, text.find_first_not_of("0123456789."));
  return version.size() <= 16 && std::ranges::count(version, '.') == 2 ? std::string(version) : "";
}

}  // namespace runnerwatch::host

#include <cerrno>
#include <sstream>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "base/secrets.h"
#include "config/setting.h"

namespace runnerwatch::config {
namespace {

constexpr std::size_t largest_file = std::size_t{1} << 20;
constexpr std::size_t largest_expanded = std::size_t{4} << 20;
constexpr std::size_t deepest_nesting = 32;
constexpr int most_separators = 100;
constexpr Duration longest_silence_of_a_pipe = 3s;

struct Excess {
  int line;
  std::string problem;
};

// yaml-cpp has no limits of its own, so the text is measured before any node is built.
class Measure final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, yaml-cpp starts empty documents for ever.
    if (++documents_ > most_separators) throw Excess{mark.line, "not valid YAML; look for a stray comma or \"---\""};
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override { add(anchor, 1); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    last_line = mark.line;
    add(anchor, value.size() + 1);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!sizes_.contains(anchor)) throw Excess{mark.line, "this alias is inside what it stands for; write it out"};
    size_ += sizes_[anchor];
    if (size_ > largest_expanded)
      throw Excess{mark.line, "with its aliases written out, the file is larger than 4 MiB; use fewer"};
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  int last_line = 0;

 private:
  void add(YAML::anchor_t anchor, std::size_t size) {
    sizes_[anchor] = size;
    size_ += size;
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == deepest_nesting)
      throw Excess{mark.line,
                   fmt::format("lists and keys are nested more than {} deep; check the brackets", deepest_nesting)};
    open_.emplace_back(anchor, size_++);
  }

  void close() {
    sizes_[open_.back().first] = size_ - open_.back().second;
    open_.pop_back();
  }

  int documents_ = 0;
  std::size_t size_ = 0;
  std::map<YAML::anchor_t, std::size_t> sizes_;
  std::vector<std::pair<YAML::anchor_t, std::size_t>> open_;  // With the size before each.
};

void measure(const std::string& text) {
  // yaml-cpp lets an open quote swallow the rest of the file, but not the mark of a document's end. UTF-16 has NULs.
  std::istringstream stream(text.find('\0') == std::string::npos ? text + "\n...\n" : text);
  Measure events;
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(events);) {
    }
  } catch (const YAML::ParserException& error) {
    // Any other is met again when the text itself is loaded.
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR)
      throw Excess{events.last_line, "not valid YAML; a quote on or after this line is never closed"};
  }
}

// yaml-cpp takes such lines for one, so that a comment swallows the rest, or a key gets a strange value.
void refuse_lone_carriage_returns(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    // UTF-16 has a NUL between the two.
    if (std::string_view("\n\r\0", 3).find(text[at + 1]) != std::string_view::npos) continue;
    throw Excess{static_cast<int>(std::ranges::count(text.substr(0, at), '\n')),
                 "its lines end in CR alone, a carriage return; save it with LF or CRLF line ends"};
  }
}

YAML::Node parse(const std::string& text) {
  refuse_lone_carriage_returns(text);
  measure(text);
  std::vector<YAML::Node> documents;
  for (const YAML::Node& document : YAML::LoadAll(text)) {
    if (!document.IsNull()) documents.push_back(document);
  }
  if (documents.size() > 1)
    throw Excess{documents[1].Mark().line, "a second YAML document starts here; remove the \"---\" before it"};
  return documents.empty() ? YAML::Node() : documents.front();
}

std::string remedy_for_syntax(std::string_view text, const YAML::Exception& error) {
  if (error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR) || error.msg == YAML::ErrorMsg::ALIAS_NOT_FOUND)
    return "put a pattern that starts with * in quotes";
  if (text.starts_with('\t') || contains(text, "\n\t") || contains(text, " \t") || contains(error.msg, "tab"))
    return "indent with spaces, not tabs";
  if (contains(text, "\u00a0")) return "it has non-breaking spaces; type plain ones";
  if (contains(text, "```")) return "remove the ``` lines";
  return "check the indentation, brackets and quotes on this line and the one before";
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  const auto unreadable = [&](std::string_view cause) {
    return BadValue(fmt::format("can't read {}: {}", path.string(), cause));
  };
  // A shell's <(…) is a pipe and must work, but one that nobody writes to would hold the daemon for ever.
  pollfd file{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), POLLIN};
  if (file.fd < 0) throw unreadable(std::generic_category().message(errno));
  const std::unique_ptr<pollfd, void (*)(pollfd*)> closer(&file, [](pollfd* each) { close(each->fd); });
  std::string contents;
  std::array<char, 16384> part{};
  while (contents.size() <= largest_file) {
    if (poll(&file, 1, static_cast<int>(longest_silence_of_a_pipe.count())) == 0) {
      throw unreadable(fmt::format("it is a pipe (FIFO) or a device, and gave nothing for {}; name a regular file",
                                   describe(longest_silence_of_a_pipe)));
    }
    const ssize_t size = read(file.fd, part.data(), part.size());
    if (size < 0) throw unreadable(std::generic_category().message(errno));
    if (size == 0) return contents;
    contents.append(part.data(), static_cast<std::size_t>(size));
  }
  throw BadValue(fmt::format("{} is larger than 1 MiB", path.string()));
}

YAML::Node read_yaml(const std::filesystem::path& path) {
  const auto error_at = [&](int line, const std::string& problem) {
    return Error(fmt::format("{}:{}: {}", path.string(), std::max(line, 0) + 1, without_secrets(problem)));
  };
  std::string text;
  try {
    text = read_file(path);
    return parse(text);
  } catch (const BadValue& error) {
    throw Error(without_secrets(error.what()));
  } catch (const Excess& excess) {
    throw error_at(excess.line, excess.problem);
  } catch (const YAML::Exception& error) {
    throw error_at(error.mark.line,
                   fmt::format("not valid YAML ({}); {}", printable(error.msg), remedy_for_syntax(text, error)));
  }
}

bool can_append(const std::filesystem::path& path, const std::string& key) try {
  return !read_yaml(path)[key] && parse(fmt::format("{}\n{}: 1\n", read_file(path), key))[key];
} catch (const YAML::Exception&) {
  return false;
} catch (const Excess&) {
  return false;
}

}  // namespace runnerwatch::config

#include "notify/slack_message.h"

#include <cmath>

#include <fmt/format.h>

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;
using text::ChatPart;

constexpr std::size_t header_limit = 150;
constexpr std::size_t section_limit = 3000;

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      default: safe += letter;
    }
  }
  return safe;
}

json::object plain(std::string_view text, std::size_t limit) {
  return {{"type", "plain_text"}, {"text", shorten(text, limit)}, {"emoji", false}};
}

json::object marked_up_section(std::string_view markup) {
  return {{"type", "section"},
          {"text", json::object{{"type", "mrkdwn"}, {"text", shorten(markup, section_limit)}, {"verbatim", true}}}};
}

// Slack shows it in the reader's own time zone.
std::string local_time(Time time) {
  return fmt::format("<!date^{:.0f}^{{date_short_pretty}} at {{time}}|{}>", std::floor(unix_seconds(time)),
                     readable_time(time));
}

json::object block_of(const ChatPart& part) {
  // A well-formed URL holds none of the characters that end Slack's link markup.
  const auto as_link = [](const alert::Link& link) {
    return fmt::format("<{}|{}>", escaped(link.url), escaped(link.title));
  };
  const auto as_code = [](const std::string& command) { return escaped("`" + command + "`"); };
  switch (part.kind) {
    case ChatPart::Kind::heading: return {{"type", "header"}, {"text", plain(part.text, header_limit)}};
    case ChatPart::Kind::text: return {{"type", "section"}, {"text", plain(part.text, section_limit)}};
    case ChatPart::Kind::dated: return marked_up_section(part.text + local_time(part.time) + part.after_time);
    case ChatPart::Kind::links: return marked_up_section(join(list_of(part.links, as_link), "  ·  "));
    case ChatPart::Kind::commands: return marked_up_section(part.text + join(list_of(part.commands, as_code), "\n"));
    case ChatPart::Kind::footer: break;
  }
  json::array elements;
  elements.push_back(plain(part.text, section_limit));
  return {{"type", "context"}, {"elements", std::move(elements)}};
}

}  // namespace

json::object slack_message(const text::ChatMessage& message) {
  json::array blocks;
  for (const ChatPart& part : message.parts) blocks.push_back(block_of(part));
  return {{"text", escaped(shorten(message.notice, 500))},
          {"mrkdwn", false},
          {"unfurl_links", false},
          {"blocks", std::move(blocks)}};
}

std::string slack_error_word(std::string_view text) {
  const bool is_word = text.size() < 64 && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  return std::string(is_word ? text : "");
}

}  // namespace runnerwatch::notify

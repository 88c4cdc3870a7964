#include "notify/slack_blocks.h"

#include <fmt/format.h>

namespace runnerwatch::notify::slack {
namespace {

namespace json = boost::json;

constexpr std::size_t header_limit = 150;
constexpr std::size_t section_limit = 3000;

json::object plain(std::string_view text, std::size_t limit) {
  return {{"type", "plain_text"}, {"text", shorten(text, limit)}, {"emoji", false}};
}

}  // namespace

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

json::object header(std::string_view text) { return {{"type", "header"}, {"text", plain(text, header_limit)}}; }

json::object plain_section(std::string_view text) {
  return {{"type", "section"}, {"text", plain(text, section_limit)}};
}

json::object marked_up_section(std::string_view markup) {
  return {{"type", "section"},
          {"text", json::object{{"type", "mrkdwn"}, {"text", shorten(markup, section_limit)}, {"verbatim", true}}}};
}

json::object footer(std::string_view text) {
  json::array elements;
  elements.push_back(plain(text, section_limit));
  return {{"type", "context"}, {"elements", std::move(elements)}};
}

json::object message(std::string_view notice, json::array blocks) {
  return {{"text", escaped(shorten(notice, 500))},
          {"mrkdwn", false},
          {"unfurl_links", false},
          {"blocks", std::move(blocks)}};
}

std::string badge(const alert::Delivery& delivery) {
  if (delivery.story && delivery.story->is_absorbed) return "⚪ Part of another story";
  if (const auto& ending = delivery.incident.ending) {
    if (ending->why == detect::Ending::Why::out_of_service) return "🔧 Out of service";
    // Removing them is what it advises.
    if (delivery.incident.finding.key.kind == "never_online" &&
        ending->resolution == detect::Resolution::runners_removed)
      return "✅ Cleaned up";
    return ending->resolution == detect::Resolution::recovered ? "✅ Recovered" : "⚪ Closed, not fixed";
  }
  constexpr std::array badges{"🔵 Info", "🟠 Warning", "🔴 Critical"};
  const std::string severity = badges.at(static_cast<std::size_t>(delivery.incident.finding.severity));
  if (is_clearing(delivery.incident)) return severity + ", clearing";
  if (delivery.event == alert::Event::reminder) return severity + ", still open";
  return severity + (delivery.event == alert::Event::firing ? "" : ", updated");
}

std::string silence_command(const SlackOptions& options, std::string_view flags) {
  return escaped(fmt::format("`{} silence add {} --for 2h --reason 'working on it'{}`", options.program, flags,
                             options.locating_flags));
}

}  // namespace runnerwatch::notify::slack

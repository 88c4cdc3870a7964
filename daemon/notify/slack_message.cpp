#include "notify/slack_message.h"

#include <array>
#include <cmath>

#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "http/url.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;
using alert::Event;
using detect::Finding;

constexpr std::size_t header_limit = 150;
constexpr std::size_t section_limit = 3000;
constexpr std::size_t evidence_shown = 6;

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

json::object plain(std::string_view text, std::size_t limit = section_limit) {
  return {{"type", "plain_text"}, {"text", shorten(text, limit)}, {"emoji", false}};
}

json::object marked_up(std::string_view text) { return {{"type", "mrkdwn"}, {"text", text}, {"verbatim", true}}; }

json::object section(json::object text) { return {{"type", "section"}, {"text", std::move(text)}}; }

// Slack shows it in the reader's own time zone.
std::string local_time(Time time) {
  return fmt::format("<!date^{:.0f}^{{date_short_pretty}} at {{time}}|{}>", std::floor(unix_seconds(time)),
                     readable_time(time));
}

std::string badge(const alert::Delivery& delivery) {
  if (delivery.event == Event::resolved) {
    return delivery.incident.ending->resolution == detect::Resolution::recovered ? "✅ Recovered"
                                                                                 : "⚪ Closed, not fixed";
  }
  constexpr std::array badges{"🔵 Info", "🟠 Warning", "🔴 Critical"};
  std::string severity = badges.at(static_cast<std::size_t>(delivery.incident.finding.severity));
  if (delivery.event == Event::firing) return severity;
  return severity + (delivery.event == Event::updated ? ", updated" : ", still open");
}

std::string bullets(const std::vector<std::string>& evidence) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(evidence.size(), evidence_shown); ++i) {
    lines.push_back("• " + shorten(printable(evidence[i]), 480));
  }
  if (evidence.size() > evidence_shown) lines.push_back(fmt::format("• and {} more", evidence.size() - evidence_shown));
  return join(lines, "\n");
}

std::string link_line(const std::vector<detect::Link>& links) {
  std::vector<std::string> parts;
  for (const detect::Link& link : links) {
    // A well-formed URL holds none of the characters that end Slack's link markup.
    if (link.url.size() > 500 || !http::parse_url(link.url)) continue;
    parts.push_back(fmt::format("<{}|{}>", escaped(link.url), escaped(link.title)));
  }
  return join(parts, "  ·  ");
}

void add_problem(json::array& blocks, const Finding& finding, Time now) {
  blocks.push_back(section(plain(printable(finding.summary) + ".")));
  blocks.push_back(section(plain("Impact: " + printable(finding.impact))));
  blocks.push_back(
      section(marked_up(fmt::format("Since {} ({} ago)", local_time(finding.since), describe(now - finding.since)))));
  if (now - finding.confirmed_at > 15min) {
    blocks.push_back(section(plain(
        fmt::format("This was last confirmed {} ago, and may have changed.", describe(now - finding.confirmed_at)))));
  }
  if (!finding.evidence.empty()) blocks.push_back(section(plain(bullets(finding.evidence))));
  if (const std::string links = link_line(finding.links); !links.empty()) blocks.push_back(section(marked_up(links)));
  blocks.push_back(section(plain("Next step: " + printable(finding.advice))));
}

void add_ending(json::array& blocks, const alert::Incident& incident) {
  const Finding& finding = incident.finding;
  blocks.push_back(section(plain(printable(incident.ending->outcome))));
  blocks.push_back(section(marked_up(fmt::format(
      "It lasted {}, from {}.", describe(incident.clear_since - finding.since), local_time(finding.since)))));
  blocks.push_back(section(plain("Last seen as: " + printable(finding.summary) + ".")));
}

}  // namespace

json::object slack_message(const alert::Delivery& delivery, Time now) {
  const alert::Incident& incident = delivery.incident;
  const Finding& finding = incident.finding;
  const bool recovered = incident.ending && incident.ending->resolution == detect::Resolution::recovered;
  const std::string heading = badge(delivery) + (recovered ? " from " : ": ") + printable(finding.title);
  json::array blocks;
  blocks.push_back(json::object{{"type", "header"}, {"text", plain(heading, header_limit)}});
  if (incident.ending) {
    add_ending(blocks, incident);
  } else {
    add_problem(blocks, finding, now);
  }
  json::array footer;
  footer.push_back(plain(fmt::format("{} · {} · incident {}", finding.key.scope, finding.key.kind, incident.id)));
  blocks.push_back(json::object{{"type", "context"}, {"elements", std::move(footer)}});

  // What a phone's lock screen shows.
  const std::string notice = fmt::format("{} [{}] {}", badge(delivery), finding.key.scope,
                                         printable(incident.ending ? incident.ending->outcome : finding.summary));
  return {{"text", escaped(shorten(notice, 500))},
          {"mrkdwn", false},
          {"unfurl_links", false},
          {"blocks", std::move(blocks)}};
}

}  // namespace runnerwatch::notify

#include "notify/slack_message.h"

#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "http/url.h"
#include "notify/slack_blocks.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;
using detect::Finding;
using slack::marked_up_section;
using slack::plain_section;

constexpr std::size_t evidence_shown = 6;

// Slack shows it in the reader's own time zone.
std::string local_time(Time time) {
  return fmt::format("<!date^{:.0f}^{{date_short_pretty}} at {{time}}|{}>", std::floor(unix_seconds(time)),
                     readable_time(time));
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
    parts.push_back(fmt::format("<{}|{}>", slack::escaped(link.url), slack::escaped(link.title)));
  }
  return join(parts, "  ·  ");
}

void add_problem(json::array& blocks, const Finding& finding, Time now) {
  blocks.push_back(plain_section(printable(finding.summary) + "."));
  blocks.push_back(plain_section("Impact: " + printable(finding.impact)));
  blocks.push_back(
      marked_up_section(fmt::format("Since {} ({} ago)", local_time(finding.since), describe(now - finding.since))));
  if (now - finding.confirmed_at > 15min) {
    blocks.push_back(plain_section(
        fmt::format("This was last confirmed {} ago, and may have changed.", describe(now - finding.confirmed_at))));
  }
  if (!finding.evidence.empty()) blocks.push_back(plain_section(bullets(finding.evidence)));
  if (const std::string links = link_line(finding.links); !links.empty()) blocks.push_back(marked_up_section(links));
  blocks.push_back(plain_section("Next step: " + printable(finding.advice)));
}

void add_ending(json::array& blocks, const alert::Incident& incident) {
  const Finding& finding = incident.finding;
  blocks.push_back(plain_section(printable(incident.ending->outcome)));
  blocks.push_back(marked_up_section(fmt::format(
      "It lasted {}, from {}.", describe(incident.clear_since - finding.since), local_time(finding.since))));
  blocks.push_back(plain_section("Last seen as: " + printable(finding.summary) + "."));
}

}  // namespace

json::object slack_message(const alert::Delivery& delivery, const SlackOptions& options, Time now) {
  const alert::Incident& incident = delivery.incident;
  const Finding& finding = incident.finding;
  const bool recovered = incident.ending && incident.ending->resolution == detect::Resolution::recovered;
  json::array blocks;
  blocks.push_back(slack::header(slack::badge(delivery) + (recovered ? " from " : ": ") + printable(finding.title)));
  if (incident.ending) {
    add_ending(blocks, incident);
  } else if (finding.key.kind == alert::test_kind) {
    blocks.push_back(plain_section(finding.summary + ". " + finding.impact));
    if (const std::string links = link_line(finding.links); !links.empty()) blocks.push_back(marked_up_section(links));
  } else if (incident.resolved_at) {
    blocks.push_back(plain_section(printable(finding.summary) + "."));
    blocks.push_back(marked_up_section(
        fmt::format("This message is late. The incident began {} and has since ended.", local_time(finding.since))));
  } else {
    add_problem(blocks, finding, now);
    // By id, so that no name that a stranger chose gets into a command.
    const std::string flags = fmt::format("--kind {} --scope {} --incident {}", finding.key.kind,
                                          shell_quoted(finding.key.scope), incident.id);
    blocks.push_back(
        marked_up_section("To silence it, unless it gets worse: " + slack::silence_command(options, flags)));
  }
  blocks.push_back(
      slack::footer(fmt::format("{} · {} · incident {}", finding.key.scope, alert::runbook_of(incident), incident.id)));
  return slack::message(fmt::format("{} [{}] {}", slack::badge(delivery), finding.key.scope,
                                    printable(incident.ending ? incident.ending->outcome : finding.summary)),
                        std::move(blocks));
}

}  // namespace runnerwatch::notify

#include "notify/slack_message.h"

#include <cmath>

#include <fmt/format.h>

#include "http/url.h"
#include "notify/slack_blocks.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;
using alert::StoryNotes;
using alert::WordedFinding;
using slack::marked_up_section;
using slack::plain_section;

constexpr std::size_t evidence_shown = 6;
constexpr std::size_t details_shown = 12;

// Slack shows it in the reader's own time zone.
std::string local_time(Time time) {
  return fmt::format("<!date^{:.0f}^{{date_short_pretty}} at {{time}}|{}>", std::floor(unix_seconds(time)),
                     readable_time(time));
}

std::string bullets(const std::vector<std::string>& items, std::size_t shown) {
  std::vector<std::string> lines;
  const std::size_t longest = 2880 / std::min(items.size(), shown);
  for (std::size_t i = 0; i < std::min(items.size(), shown); ++i)
    lines.push_back("• " + shorten(printable(items[i]), std::min<std::size_t>(longest, 480)));
  if (items.size() > shown) lines.push_back(fmt::format("• and {} more", items.size() - shown));
  return join(lines, "\n");
}

std::string link_line(const std::vector<alert::Link>& links) {
  std::vector<std::string> parts;
  for (const alert::Link& link : links) {
    // A well-formed URL holds none of the characters that end Slack's link markup.
    if (link.url.size() > 500 || !http::parse_url(link.url)) continue;
    parts.push_back(fmt::format("<{}|{}>", slack::escaped(link.url), slack::escaped(link.title)));
  }
  return join(parts, "  ·  ");
}

void add_links(json::array& blocks, const WordedFinding& finding) {
  if (const std::string links = link_line(finding.links); !links.empty()) blocks.push_back(marked_up_section(links));
}

void add_actions(json::array& blocks, const alert::Incident& incident) {
  if (!incident.actions.text.empty()) blocks.push_back(plain_section("Done: " + printable(incident.actions.text)));
}

json::object details_of(const StoryNotes& story) {
  return plain_section("In this story:\n" + bullets(story.details, details_shown));
}

void add_problem(json::array& blocks, const alert::Incident& incident, const StoryNotes& story, SlackPart part,
                 Time now) {
  const WordedFinding& finding = incident.finding;
  if (is_clearing(incident)) blocks.push_back(plain_section("It seems to be over. This is how it was last seen."));
  blocks.push_back(plain_section(printable(finding.summary) + "."));
  if (!story.reach.empty()) blocks.push_back(plain_section("Reach: " + story.reach + "."));
  if (!finding.impact.empty()) blocks.push_back(plain_section("Impact: " + printable(finding.impact)));
  blocks.push_back(
      marked_up_section(fmt::format("Since {} ({} ago)", local_time(finding.since), describe(now - finding.since))));
  if (now - finding.confirmed_at > 15min) {
    blocks.push_back(plain_section(
        fmt::format("This was last confirmed {} ago, and may have changed.", describe(now - finding.confirmed_at))));
  }
  if (!finding.evidence.empty()) blocks.push_back(plain_section(bullets(finding.evidence, evidence_shown)));
  if (!story.details.empty() && part == SlackPart::whole) blocks.push_back(details_of(story));
  add_actions(blocks, incident);
  add_links(blocks, finding);
  if (!is_clearing(incident)) blocks.push_back(plain_section("Next step: " + printable(finding.advice)));
}

// By id, so that no name that a stranger chose gets into a command.
std::string flag_naming(const StoryNotes& story) {
  return story.incidents > 1 ? "--story " + story.id : "--incident " + story.lead;
}

void add_silence_command(json::array& blocks, const WordedFinding& finding, const StoryNotes& story,
                         const SlackOptions& options) {
  const std::string flags = story.incidents > 1 ? flag_naming(story)
                                                : fmt::format("--kind {} --scope {} {}", finding.key.kind,
                                                              shell_quoted(finding.key.scope), flag_naming(story));
  blocks.push_back(marked_up_section("To silence it, unless it gets worse: " + slack::silence_command(options, flags)));
}

void add_ending(json::array& blocks, const alert::Incident& incident, const StoryNotes& story,
                const SlackOptions& options) {
  const WordedFinding& finding = incident.finding;
  if (story.is_late)
    blocks.push_back(plain_section("This message is late: it was over before the first could be delivered."));
  blocks.push_back(plain_section(printable(incident.ending->outcome)));
  if (story.is_absorbed) return;
  blocks.push_back(
      marked_up_section(fmt::format("It lasted {}{}, from {}.", incident.ended_unseen ? "at least " : "",
                                    describe(incident.clear_since - finding.since), local_time(finding.since))));
  blocks.push_back(
      plain_section(fmt::format("At its worst ({}): {}.{}", name_of(finding.severity), printable(finding.summary),
                                story.reach.empty() ? "" : " It reached " + story.reach + ".")));
  if (!story.cost.empty()) blocks.push_back(plain_section("Cost: " + story.cost + "."));
  add_actions(blocks, incident);
  if (const std::string page = page_url_of(incident); !page.empty())
    blocks.push_back(marked_up_section(link_line({{std::string(alert::page_link), page}})));
  if (story.stories_with_losses.empty() || incident.actions.reruns_lost_jobs) return;
  std::string flags = story.incidents > 1 ? "--story " + join(story.stories_with_losses, ",") : flag_naming(story);
  if (!story.repos.empty()) flags += " --repo " + shell_quoted(join(story.repos, ","));
  blocks.push_back(marked_up_section(slack::escaped(fmt::format(
      "To re-run what was lost: `{} lost-jobs {} --commands{}`", options.program, flags, options.locating_flags))));
}

}  // namespace

json::object slack_message(const alert::Delivery& delivery, const SlackOptions& options, Time now, SlackPart part) {
  const alert::Incident& incident = delivery.incident;
  const WordedFinding& finding = incident.finding;
  const StoryNotes story = delivery.story.value_or(StoryNotes{.lead = incident.id});
  json::array blocks;
  if (part == SlackPart::details) {
    blocks.push_back(details_of(story));
    return slack::message("In this story: " + count_of(story.incidents, "incident"), std::move(blocks));
  }
  const bool recovered = incident.ending && incident.ending->resolution == detect::Resolution::recovered;
  blocks.push_back(slack::header(slack::badge(delivery) + (recovered ? " from " : ": ") + printable(finding.title)));
  if (delivery.event == alert::Event::updated && !story.news.text.empty())
    blocks.push_back(plain_section(printable(story.news.text)));
  if (incident.ending) {
    add_ending(blocks, incident, story, options);
  } else if (finding.key.kind == alert::test_kind) {
    blocks.push_back(plain_section(finding.summary + ". " + finding.impact));
    add_links(blocks, finding);
  } else {
    add_problem(blocks, incident, story, part, now);
    if (!is_clearing(incident)) add_silence_command(blocks, finding, story, options);
  }
  blocks.push_back(slack::footer(fmt::format("{} · {} · {}incident {}", finding.key.scope, alert::runbook_of(incident),
                                             story.incidents > 1 ? "story " + story.id + " · " : "", story.lead)));
  const std::string gist = incident.ending ? incident.ending->outcome : finding.summary;
  return slack::message(fmt::format("{} [{}] {}", slack::badge(delivery), finding.key.scope, printable(gist)),
                        std::move(blocks));
}

}  // namespace runnerwatch::notify

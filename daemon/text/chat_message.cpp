#include "text/chat_message.h"

#include <fmt/format.h>

#include "http/url.h"

namespace runnerwatch::text {
namespace {

using alert::StoryNotes;
using alert::WordedFinding;

constexpr std::size_t evidence_shown = 6;
constexpr std::size_t details_shown = 12;

std::string bullets(const std::vector<std::string>& items, std::size_t shown) {
  std::vector<std::string> lines;
  const std::size_t longest = 2880 / std::min(items.size(), shown);
  for (std::size_t i = 0; i < std::min(items.size(), shown); ++i)
    lines.push_back("• " + shorten(printable(items[i]), std::min<std::size_t>(longest, 480)));
  if (items.size() > shown) lines.push_back(fmt::format("• and {} more", items.size() - shown));
  return join(lines, "\n");
}

void add_actions(ChatMessage& message, const alert::Incident& incident) {
  if (!incident.actions.text.empty()) message.add("Actions: " + printable(incident.actions.text));
}

void add_people(ChatMessage& message, const alert::Incident& incident) {
  std::vector<std::string> facts;
  if (!incident.finding.owners.empty()) facts.push_back(fmt::format("Owner: {}.", name_some(incident.finding.owners)));
  if (incident.acknowledged) facts.push_back(fmt::format("Acknowledged by {}.", incident.acknowledged->by));
  if (!incident.silenced_by.empty()) facts.push_back(fmt::format("Silenced by {}.", incident.silenced_by));
  if (!facts.empty()) message.add(printable(join(facts, " ")));
}

std::string list_of_incidents(const StoryNotes& story) {
  return "In this story:\n" + bullets(story.details, details_shown);
}

void add_problem(ChatMessage& message, const alert::Incident& incident, const StoryNotes& story, Extent extent,
                 Time now) {
  const WordedFinding& finding = incident.finding;
  if (is_clearing(incident)) message.add("It seems to be over. This is how it was last seen.");
  message.add(printable(finding.summary) + ".");
  add_people(message, incident);
  if (!story.reach.empty()) message.add("Reach: " + story.reach + ".");
  if (!finding.impact.empty()) message.add("Impact: " + printable(finding.impact));
  message.add_time("Since ", finding.since, fmt::format(" ({} ago)", describe(now - finding.since)));
  if (now - finding.confirmed_at > 15min)
    message.add(
        fmt::format("This was last confirmed {} ago, and may have changed.", describe(now - finding.confirmed_at)));
  if (!finding.evidence.empty()) message.add(bullets(finding.evidence, evidence_shown));
  if (!story.details.empty() && extent == Extent::whole) message.add(list_of_incidents(story));
  add_actions(message, incident);
  message.add_links(finding.links);
  if (!is_clearing(incident)) message.add("Next step: " + printable(finding.advice));
}

// By id, so that no name that a stranger chose gets into a command.
std::string flag_naming(const StoryNotes& story) {
  return story.incidents > 1 ? "--story " + story.id : "--incident " + story.lead;
}

void add_silence_command(ChatMessage& message, const WordedFinding& finding, const StoryNotes& story,
                         const CommandLine& commands) {
  const std::string flags = story.incidents > 1 ? flag_naming(story)
                                                : fmt::format("--kind {} --scope {} {}", finding.key.kind,
                                                              shell_quoted(finding.key.scope), flag_naming(story));
  message.parts.push_back(
      {ChatPart::Kind::commands, "To silence it, unless it gets worse: ", {silence_command(commands, flags)}});
}

void add_ending(ChatMessage& message, const alert::Incident& incident, const StoryNotes& story,
                const CommandLine& commands) {
  const WordedFinding& finding = incident.finding;
  if (story.is_late) message.add("This message is late: it was over before the first could be delivered.");
  message.add(printable(incident.ending->outcome));
  if (story.is_absorbed) return;
  message.add_time(fmt::format("It lasted {}{}, from ", incident.ended_unseen ? "at least " : "",
                               describe(incident.clear_since - finding.since)),
                   finding.since, ".");
  message.add(fmt::format("At its worst ({}): {}.{}", name_of(finding.severity), printable(finding.summary),
                          story.reach.empty() ? "" : " It reached " + story.reach + "."));
  if (!story.cost.empty()) message.add("Cost: " + story.cost + ".");
  add_actions(message, incident);
  message.add_links({link_of(incident, alert::Link::To::own_page)});
  const bool reruns_all = story.lost_jobs > 0 && incident.actions.rerun_jobs >= story.lost_jobs;
  if (story.stories_with_losses.empty() || reruns_all) return;
  std::string flags = story.incidents > 1 ? "--story " + join(story.stories_with_losses, ",") : flag_naming(story);
  if (!story.repos.empty()) flags += " --repo " + shell_quoted(join(story.repos, ","));
  message.parts.push_back(
      {ChatPart::Kind::commands,
       incident.actions.rerun_jobs > 0 ? "To see what is still lost: " : "To re-run what was lost: ",
       {commands.with("lost-jobs " + flags + " --commands")}});
}

ChatMessage summary_message(const WordedFinding& week) {
  ChatMessage message{week.title};
  message.add("📊 " + week.title, ChatPart::Kind::heading);
  for (const std::string& headline : week.evidence) message.add(printable(headline));
  message.add_links(week.links);
  message.add("runnerwatch report has the rest", ChatPart::Kind::footer);
  return message;
}

}  // namespace

void ChatMessage::add_time(std::string before, Time time, std::string after) {
  parts.push_back(
      {.kind = ChatPart::Kind::dated, .text = std::move(before), .time = time, .after_time = std::move(after)});
}

void ChatMessage::add_links(const std::vector<alert::Link>& links) {
  ChatPart part{ChatPart::Kind::links};
  std::ranges::copy_if(links, std::back_inserter(part.links),
                       [](const alert::Link& link) { return link.url.size() <= 500 && http::parse_url(link.url); });
  if (!part.links.empty()) parts.push_back(std::move(part));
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

std::string silence_command(const CommandLine& commands, std::string_view flags) {
  return commands.with(fmt::format("silence add {} --for 2h --reason 'working on it'", flags));
}

ChatMessage chat_message(const Deliveries& deliveries, const CommandLine& commands, Time now, Extent extent) {
  if (deliveries.size() > 1) return chat_digest(deliveries, commands);
  const alert::Delivery& delivery = *deliveries.front();
  const alert::Incident& incident = delivery.incident;
  const WordedFinding& finding = incident.finding;
  if (delivery.event == alert::Event::summary) return summary_message(finding);
  const StoryNotes story = delivery.story.value_or(StoryNotes{.lead = incident.id});
  if (extent == Extent::details)
    return {"In this story: " + count_of(story.incidents, "incident"), {{.text = list_of_incidents(story)}}};

  const std::string gist = incident.ending ? incident.ending->outcome : finding.summary;
  ChatMessage message{fmt::format("{} [{}] {}", badge(delivery), finding.key.scope, printable(gist))};
  const bool recovered = incident.ending && incident.ending->resolution == detect::Resolution::recovered;
  message.add(badge(delivery) + (recovered ? " from " : ": ") + printable(finding.title), ChatPart::Kind::heading);
  if (delivery.event == alert::Event::updated && !story.news.text.empty()) message.add(printable(story.news.text));
  if (incident.ending) {
    add_ending(message, incident, story, commands);
  } else if (finding.key.kind == alert::test_kind) {
    message.add(finding.summary + ". " + finding.impact);
    message.add_links(finding.links);
  } else {
    add_problem(message, incident, story, extent, now);
    if (!is_clearing(incident)) add_silence_command(message, finding, story, commands);
  }
  message.add(fmt::format("{} · {} · {}incident {}", finding.key.scope, alert::runbook_of(incident),
                          story.incidents > 1 ? "story " + story.id + " · " : "", story.lead),
              ChatPart::Kind::footer);
  return message;
}

alert::Delivery summary_of_the_week(std::vector<std::string> headlines, const fleet::Policy& policy, Time now) {
  const std::string day = iso_time(now).substr(0, 10);
  alert::Incident week{.id = "summary-" + day, .resolved_at = now};
  week.finding.key.kind = "summary";
  week.finding.title = "The runners' week to " + day;
  week.finding.evidence = std::move(headlines);
  if (!policy.page_url.empty()) week.finding.links.push_back({"Report", policy.page_url + "/#report"});
  return {.id = week.id, .event = alert::Event::summary, .incident = week, .made_at = now};
}

}  // namespace runnerwatch::text

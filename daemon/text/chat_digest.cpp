#include <fmt/format.h>

#include "text/chat_message.h"

namespace runnerwatch::text {
namespace {

using alert::Delivery;

constexpr std::size_t incidents_shown = 20;
constexpr std::size_t commands_shown = 4;

// Open incidents first, the most severe and then the oldest. One of each kind leads, so that a flood hides no other.
Deliveries latest_of_each(const Deliveries& all) {
  std::map<std::string_view, const Delivery*> by_incident;
  for (const Delivery* delivery : all) by_incident[delivery->incident.id] = delivery;
  Deliveries latest = list_of(by_incident, [](const auto& each) { return each.second; });
  std::ranges::sort(latest, {}, [](const Delivery* delivery) {
    const detect::Finding& finding = delivery->incident.finding;
    return std::tuple(delivery->incident.ending.has_value(), -static_cast<int>(finding.severity), finding.since,
                      std::string_view(finding.key.subject));
  });
  std::set<std::string_view> kinds;
  Deliveries leading;
  Deliveries rest;
  for (const Delivery* delivery : latest) {
    const bool leads = !delivery->incident.ending && kinds.insert(delivery->incident.finding.key.kind).second;
    (leads ? leading : rest).push_back(delivery);
  }
  leading.insert(leading.end(), rest.begin(), rest.end());
  return leading;
}

// "🔴 12 incidents: 9 critical, 1 warning and 2 recovered"
std::string headline(const Deliveries& deliveries) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> states{
      {{"🔴", "critical"}, {"🟠", "warning"}, {"🔵", "info"}, {"⚪", "closed, not fixed"}, {"✅", "recovered"}}};
  const auto state_of = [&](const Delivery* delivery) {
    const auto& ending = delivery->incident.ending;
    if (ending) return states.at(ending->resolution == detect::Resolution::recovered ? 4 : 3);
    return states.at(2 - static_cast<std::size_t>(delivery->incident.finding.severity));
  };
  std::string_view mark;
  std::vector<std::string> counts;
  for (const auto& state : states) {
    const auto count = std::ranges::count(deliveries, state, state_of);
    if (count == 0) continue;
    if (mark.empty()) mark = state.first;
    counts.push_back(fmt::format("{} {}", count, state.second));
  }
  const bool any_is_of_several = std::ranges::any_of(
      deliveries, [](const Delivery* delivery) { return delivery->story && delivery->story->incidents > 1; });
  return fmt::format("{} {} {}: {}", mark, deliveries.size(), any_is_of_several ? "stories" : "incidents",
                     name_some(counts));
}

std::string entry(const Delivery& delivery, bool with_advice) {
  const alert::Incident& incident = delivery.incident;
  const alert::WordedFinding& finding = incident.finding;
  const std::string what =
      incident.ending
          ? finding.title + ". " + incident.ending->outcome
          : finding.summary + "." + (finding.owners.empty() ? "" : " Owner: " + name_some(finding.owners) + ".");
  return fmt::format("{} [{}] {} ({}){}", badge(delivery), finding.key.scope, shorten(printable(what), 400),
                     delivery.story ? delivery.story->lead : incident.id,
                     with_advice ? "\nNext step: " + shorten(printable(finding.advice), 400) : "");
}

std::string the_rest(const Deliveries& deliveries) {
  std::map<std::string, std::size_t> by_kind;
  for (std::size_t i = incidents_shown; i < deliveries.size(); ++i) {
    const alert::Incident& incident = deliveries[i]->incident;
    ++by_kind[incident.ending ? "ended" : incident.finding.key.kind];
  }
  const auto counts = list_of(by_kind, [](const auto& kind) { return fmt::format("{} {}", kind.second, kind.first); });
  return fmt::format("And {} more: {}. The status page and runnerwatch status list all that are open.",
                     deliveries.size() - incidents_shown, join(counts, ", "));
}

std::vector<std::string> silence_commands(const Deliveries& deliveries, const CommandLine& line) {
  std::vector<std::string> commands;
  for (const Delivery* delivery : deliveries) {
    if (delivery->incident.ending || commands.size() == commands_shown) continue;
    const detect::Key& key = delivery->incident.finding.key;
    std::string command = silence_command(line, fmt::format("--kind {} --scope {}", key.kind, shell_quoted(key.scope)));
    if (!holds(commands, command)) commands.push_back(std::move(command));
  }
  return commands;
}

}  // namespace

ChatMessage chat_digest(const Deliveries& all, const CommandLine& commands) {
  const Deliveries deliveries = latest_of_each(all);
  ChatMessage message{headline(deliveries)};
  message.add(message.notice, ChatPart::Kind::heading);
  std::set<std::string_view> advised;
  for (std::size_t i = 0; i < std::min(deliveries.size(), incidents_shown); ++i) {
    const alert::Incident& incident = deliveries[i]->incident;
    const bool with_advice =
        !incident.ending && advised.size() < commands_shown && advised.insert(incident.finding.advice).second;
    message.add(entry(*deliveries[i], with_advice));
  }
  if (deliveries.size() > incidents_shown) message.add(the_rest(deliveries));
  if (auto silences = silence_commands(deliveries, commands); !silences.empty()) {
    message.parts.push_back({ChatPart::Kind::commands,
                             "To silence one unless it gets worse, add `--incident ID`. As they are, these silence all "
                             "of a kind, new and worse ones too:\n",
                             std::move(silences)});
  }
  message.add_links({link_of(deliveries.front()->incident, alert::Link::To::own_page)});
  auto entries = list_of(deliveries, [](const Delivery* delivery) { return alert::runbook_of(delivery->incident); });
  sort_unique(entries);
  message.add(join(entries, " · "), ChatPart::Kind::footer);
  return message;
}

}  // namespace runnerwatch::text

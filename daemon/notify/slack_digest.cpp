#include <fmt/format.h>

#include "notify/slack_blocks.h"
#include "notify/slack_message.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;
using alert::Delivery;
using Deliveries = std::vector<const Delivery*>;

constexpr std::size_t incidents_shown = 20;
constexpr std::size_t commands_shown = 4;

// Open incidents first, the most severe and then the oldest. One of each kind leads, so that a flood hides no other.
Deliveries latest_of_each(const Batch& batch) {
  std::map<std::string_view, const Delivery*> by_incident;
  for (const Item& item : batch) by_incident[item.delivery.incident.id] = &item.delivery;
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
  const std::string what = incident.ending ? finding.title + ". " + incident.ending->outcome : finding.summary + ".";
  return fmt::format("{} [{}] {} ({}){}", slack::badge(delivery), finding.key.scope, shorten(printable(what), 400),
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

std::string silence_commands(const Deliveries& deliveries, const SlackOptions& options) {
  std::vector<std::string> commands;
  for (const Delivery* delivery : deliveries) {
    if (delivery->incident.ending || commands.size() == commands_shown) continue;
    const detect::Key& key = delivery->incident.finding.key;
    std::string command =
        slack::silence_command(options, fmt::format("--kind {} --scope {}", key.kind, shell_quoted(key.scope)));
    if (!holds(commands, command)) commands.push_back(std::move(command));
  }
  return join(commands, "\n");
}

}  // namespace

json::object slack_digest(const Batch& batch, const SlackOptions& options) {
  const Deliveries deliveries = latest_of_each(batch);
  json::array blocks;
  blocks.push_back(slack::header(headline(deliveries)));
  std::set<std::string_view> advised;
  for (std::size_t i = 0; i < std::min(deliveries.size(), incidents_shown); ++i) {
    const alert::Incident& incident = deliveries[i]->incident;
    const bool with_advice =
        !incident.ending && advised.size() < commands_shown && advised.insert(incident.finding.advice).second;
    blocks.push_back(slack::plain_section(entry(*deliveries[i], with_advice)));
  }
  if (deliveries.size() > incidents_shown) blocks.push_back(slack::plain_section(the_rest(deliveries)));
  if (const std::string commands = silence_commands(deliveries, options); !commands.empty()) {
    blocks.push_back(
        slack::marked_up_section("To silence one unless it gets worse, add `--incident ID`. As they are, these silence "
                                 "all of a kind, new and worse ones too:\n" +
                                 commands));
  }
  if (const std::string page = alert::page_url_of(deliveries.front()->incident); !page.empty())
    blocks.push_back(slack::marked_up_section(fmt::format("<{}|{}>", slack::escaped(page), alert::page_link)));
  auto entries = list_of(deliveries, [](const Delivery* delivery) { return alert::runbook_of(delivery->incident); });
  sort_unique(entries);
  blocks.push_back(slack::footer(join(entries, " · ")));
  return slack::message(headline(deliveries), std::move(blocks));
}

}  // namespace runnerwatch::notify

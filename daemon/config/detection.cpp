#include <fmt/format.h>

#include "config/sections.h"

// The keys that say what counts as wrong: `detect`, and `pools`, which may override it.
namespace runnerwatch::config {
namespace {

const std::vector<std::string_view> threshold_keys{
    "offline_after",   "queue_wait", "busy_wait",           "blind_after",  "failure_window", "latest_version",
    "versions_behind", "lost_share", "lost_share_critical", "forget_after", "disable",        "ignore_labels"};

void read_thresholds(const Setting& section, fleet::Thresholds& detect) {
  section.read("offline_after", detect.offline_after, values::duration);
  section.read("queue_wait", detect.queue_wait, values::duration);
  section.read("busy_wait", detect.busy_wait, values::duration_or_auto);
  section.read("blind_after", detect.blind_after, values::duration);
  section.read("failure_window", detect.failure_window, values::positive_duration);
  section.read("forget_after", detect.forget_after, values::positive_duration);
  section.read("latest_version", detect.latest_version, values::latest_version);
  section.read("versions_behind", detect.versions_behind, values::positive_number);
  section.read("lost_share", detect.lost_share, values::share);
  section.read("lost_share_critical", detect.lost_share_critical, values::share);
  section.append("disable", detect.disable, values::incident_kind);
  section.append("ignore_labels", detect.ignore_labels, values::label);
}

fleet::OffHours read_off_hours(const Setting& entry) {
  entry.expect_keys({"days", "from", "to", "timezone"});
  fleet::OffHours hours;
  std::vector<std::size_t> days;
  entry.append("days", days, values::weekday);
  if (days.empty() && entry.find("days"))
    entry.find("days")->fail("is empty; name some days, or remove it for every day");
  if (days.empty()) hours.days.set();
  for (const std::size_t day : days) hours.days.set(day);
  entry.read("from", hours.from, values::time_of_day);
  entry.read("to", hours.to, values::time_of_day);
  entry.read("timezone", hours.timezone, values::time_zone);
  if (hours.from == hours.to || hours.from == one_day)
    entry.fail(R"(from and to leave no time; for a whole day write "00:00" and "24:00")");
  if (days.empty() && hours.to - hours.from == one_day)
    entry.fail("needs days, or from and to; as it is, the pool would always be off");
  return hours;
}

fleet::PoolRule read_pool(const Setting& entry, const fleet::Thresholds& defaults) {
  std::vector<std::string_view> keys{"name",       "labels",    "runners",       "scope", "ephemeral",
                                     "min_online", "off_hours", "cost_per_hour", "owner", "runbook"};
  keys.insert(keys.end(), threshold_keys.begin(), threshold_keys.end());
  entry.expect_keys(keys);

  fleet::PoolRule rule{.detect = defaults};
  entry.read("name", rule.name, values::name);
  if (rule.name.empty()) entry.fail("needs a name, for incidents and metrics");
  std::vector<std::string> labels;
  entry.append("labels", labels, values::label);
  rule.labels = fleet::Labels(labels);
  entry.read("runners", rule.runners, values::name);
  if (labels.empty() && rule.runners.empty()) entry.fail("needs labels, or runners with a pattern for their names");
  entry.read("scope", rule.scope, values::scope);
  entry.read("ephemeral", rule.ephemeral, values::flag);
  entry.read("min_online", rule.min_online, values::count);
  entry.read("cost_per_hour", rule.cost_per_hour, values::price);
  entry.read("owner", rule.owner, values::name);
  entry.read("runbook", rule.runbook, values::receiver_url);
  read_thresholds(entry, rule.detect);
  for (const std::string kind : {"monitor_blind", "monitor_late"}) {
    if (defaults.raises(kind) && !rule.detect.raises(kind))
      entry.find("disable")->fail(kind + " is about a whole scope; disable it under detect, or not at all");
  }
  if (const auto off_hours = entry.find("off_hours")) {
    for (const Setting& hours : off_hours->items()) rule.off_hours.push_back(read_off_hours(hours));
  }
  return rule;
}

}  // namespace

void read_detect(const Setting& section, Config& config) {
  section.expect_keys(threshold_keys);
  read_thresholds(section, config.monitor.policy.detect);
}

void read_pools(const Setting& section, Config& config) {
  fleet::Policy& policy = config.monitor.policy;
  const auto watched = policy.watched();
  for (const Setting& entry : section.items()) {
    fleet::PoolRule rule = read_pool(entry, policy.detect);
    if (std::ranges::any_of(policy.pools, [&](const fleet::PoolRule& other) {
          return equal_ignoring_case(other.name, rule.name) && other.scope == rule.scope;
        })) {
      entry.find("name")->fail("another pool of this scope has this name; give each its own");
    }
    if (fleet::is_repository(rule.scope) && policy.watches_account(fleet::owner_of(rule.scope))) {
      entry.find("scope")->fail(
          fmt::format("this repository belongs to its organisation's scope; write {}", fleet::owner_of(rule.scope)));
    }
    // With no `watch`, the flags will say what is watched.
    if (!watched.empty() &&
        std::ranges::none_of(watched, [&](const std::string& scope) { return policy.applies(rule, scope); })) {
      entry.find("scope")->fail(fmt::format("{} is not watched; the scopes are {}", rule.scope, name_some(watched)));
    }
    policy.pools.push_back(std::move(rule));
  }
}

}  // namespace runnerwatch::config

#include "scale/day.h"

#include <list>
#include <set>

#include <fmt/format.h>

#include "github/schedule/plan.h"
#include "scale/faults.h"

namespace runnerwatch::scale {
namespace {

class Player {
 public:
  explicit Player(const Play& plan) : plan_(plan), fleet_(scenario_.world, plan.size, plan.seed) {
    scenario_.options.receivers.clear();
    if (plan.prepare) plan.prepare(scenario_);
    // The daemon meets a fleet that has been at work for a while.
    fleet_.makes_runs = !plan.idle;
    for (Duration played{}; played < 2h; played += 1s, scenario_.world.now += 1s) fleet_.tick();
    if (plan.webhooks) scenario_.world.on_change = [this](const sim::Job& job) { send_webhook(job); };
  }

  Day play() {
    began_ = scenario_.world.now;
    scenario_.run_for({});
    for (Duration played = 1s; played <= plan_.length; played += 1s) {
      run_fleet(scenario_, fleet_, 1s);
      if (!scenario_.monitor().ready()) day_.first_pass = played;
      const bool has_time = played + plan_.calm_end < plan_.length;
      if (plan_.faults && has_time && scenario_.monitor().ready() &&
          (played - day_.first_pass) % plan_.between_faults == 1s)
        add_fault();
      if (played == plan_.warm_after) scenario_.charged_by_reason.clear();
      judge();
      if (played % 1min == 0s && played > plan_.warm_after) note_delays();
      if (played % 1h == 0s) note_size();
    }
    count_requests();
    return day_;
  }

 private:
  struct Open {
    Fault fault;
    Time since;
  };

  bool have_webhooks_stopped() const {
    return plan_.webhooks_stop_after && scenario_.world.now >= began_ + *plan_.webhooks_stop_after;
  }

  void send_webhook(const sim::Job& job) {
    const bool is_lost = plan_.loses_webhooks && (loses_all_ || losses_() % 100 == 0);
    unsent_ += is_lost ? 1 : 0;
    if (!is_lost && !have_webhooks_stopped()) scenario_.deliver(scenario_.event_for(job));
  }

  void add_fault() {
    const int number = injected_++;
    if (plan_.webhooks_stop_after && !have_webhooks_stopped()) return;
    loses_all_ = plan_.loses_webhooks && number % 4 == 3;
    const int unsent_before = unsent_;
    Fault fault = (have_webhooks_stopped() ? kill_a_machine : inject)(number, scenario_.world, fleet_);
    if (std::exchange(loses_all_, false) && unsent_ > unsent_before) {
      fault.name += ", and its webhook is lost";
      fault.bound *= 3;
    }
    open_.push_back({std::move(fault), scenario_.world.now});
  }

  static bool shows(const alert::Incident& incident, const Fault& fault) {
    const detect::Finding& finding = incident.finding;
    return finding.key.kind == fault.kind && incident.clear_since == never &&
           (finding.pool == fault.subject || finding.names(fault.subject));
  }

  void judge() {
    const Time now = scenario_.world.now;
    const auto incidents = scenario_.monitor().incidents();
    std::erase_if(open_, [&](const Open& open) {
      const auto found = std::ranges::find_if(incidents, [&](const auto* each) { return shows(*each, open.fault); });
      const Duration taken = now - open.since;
      if (found == incidents.end() && taken < 3h && now < began_ + plan_.length) return false;
      Day::Sort& sort = day_.faults[open.fault.name];
      sort = {sort.injected + 1, sort.late + (taken > open.fault.bound ? 1 : 0), std::max(sort.slowest, taken),
              open.fault.bound};
      if (taken > open.fault.bound) {
        day_.errors.push_back(fmt::format("{} after the start, {}: {} {}", describe(open.since - began_),
                                          open.fault.name, found == incidents.end() ? "not found in" : "found after",
                                          describe(taken)));
      }
      open.fault.mend();
      causes_.push_back(open.fault);
      return true;
    });
    for (const alert::Incident* incident : incidents) {
      const auto explains = [&](const Fault& fault) { return shows(*incident, fault); };
      if (!seen_.insert(incident->id).second || std::ranges::any_of(causes_, explains)) continue;
      const bool says_late = incident->finding.key.kind == "monitor_late";
      if (says_late && !day_.first_said_late) day_.first_said_late = now - began_;
      if (says_late && have_webhooks_stopped()) continue;
      ++day_.false_alarms;
      day_.said_late += says_late ? 1 : 0;
      day_.errors.push_back(
          fmt::format("{} after the start, a false alarm: {}", describe(now - began_), incident->finding.summary));
    }
  }

  void note_delays() {
    const core::Monitor& monitor = scenario_.monitor();
    const fleet::Visibility visibility(monitor.fleet(), monitor.poller().lateness(), scenario_.world.now);
    for (const fleet::Delay& delay : visibility.delays()) {
      Duration& longest = day_.longest_delays[std::string(delay.fault)];
      longest = std::max(longest, delay.achieved());
    }
  }

  void note_size() {
    std::size_t jobs = 0;
    for (const auto& [_, run] : scenario_.monitor().fleet().runs) jobs += run.jobs.size();
    day_.jobs_held.push_back(jobs);
  }

  void count_requests() {
    std::vector<Time> charged;
    for (const sim::GitHub::Logged& entry : scenario_.github.log) {
      ++day_.requests;
      day_.refused += entry.status == 403 || entry.status == 429 ? 1 : 0;
      if (entry.status != 304 && !entry.path.starts_with("/app/")) charged.push_back(entry.at);
    }
    const std::vector<Time> warm(std::ranges::lower_bound(charged, began_ + plan_.warm_after), charged.end());
    day_.most_in_an_hour = most_within(charged, 1h);
    day_.most_once_warm = most_within(warm, 1h);
    const auto minutes = std::max<std::int64_t>((plan_.length - plan_.warm_after) / 1min, 1);
    day_.mean_once_warm = warm.size() * 60 / minutes;
    for (const auto& [why, count] : scenario_.charged_by_reason)
      day_.charged_by_reason[std::string(why)] = count * 60 / minutes;
  }

  Play plan_;
  test::Scenario scenario_;
  BusyFleet fleet_;
  Time began_;
  int injected_ = 0;
  std::mt19937_64 losses_{plan_.seed};
  bool loses_all_ = false;
  int unsent_ = 0;
  std::list<Open> open_;
  std::vector<Fault> causes_;
  std::set<std::string> seen_;
  Day day_;
};

}  // namespace

int Day::total(int Sort::* count) const {
  int sum = 0;
  for (const auto& [_, sort] : faults) sum += sort.*count;
  return sum;
}

void use_an_app(test::Scenario& scenario) {
  scenario.github.hourly_limit = 12'500;
  scenario.options.github.credential = {.app = github::App{"1234", sim::new_app_key()}};
}

Day play(const Play& plan) { return Player(plan).play(); }

std::int64_t projected_requests(const Play& plan) {
  test::Scenario scenario;
  BusyFleet fleet(scenario.world, plan.size, plan.seed);
  for (Duration played{}; played < 6h; played += 1s, scenario.world.now += 1s) fleet.tick();
  if (plan.prepare) plan.prepare(scenario);
  scenario.options.github.expects_webhooks = plan.webhooks;
  return projection_for(scenario);
}

std::int64_t projection_for(test::Scenario& scenario) {
  github::Activities activities;
  scenario.options.policy.patience = {};
  scenario.options.plan = github::trial(activities);
  scenario.run_until([&] { return scenario.monitor().poller().exhausted(scenario.world.now); }, 10min);
  const fleet::Fleet& tried = scenario.monitor().fleet();
  return github::forecast(tried, activities, scenario.options.github, tried.credentials.begin()->first).needed;
}

std::size_t most_within(const std::vector<Time>& times, Duration span) {
  std::ptrdiff_t most = 0;
  for (auto first = times.begin(); first != times.end(); ++first)
    most = std::max(most, std::lower_bound(first, times.end(), *first + span) - first);
  return most;
}

void run_fleet(test::Scenario& scenario, Workload& fleet, Duration length) {
  for (Duration played{}; played < length; played += 1s) {
    scenario.run_for(1s);
    fleet.tick();
  }
}

}  // namespace runnerwatch::scale

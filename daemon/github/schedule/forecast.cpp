#include <cmath>

#include "github/schedule/plan.h"
#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

struct Demand {
  double runners = 0;  // Charged requests an hour.
  double jobs = 0;
  std::set<std::string> lists;  // Those that are counted.
  double free_looks = 0;        // At repositories with nothing new.
};

double times_an_hour(Duration period) { return 3600 / to_seconds(period); }

void add_scope(Demand& demand, const fleet::Fleet& fleet, const std::string& name, const Activity& activity,
               const Options& options) {
  const auto real = [](auto count) { return static_cast<double>(count); };
  const double repos =
      real(std::ranges::count_if(fleet.repos, [&](const auto& each) { return each.second.scope == name; }));
  const double scale = repos / real(std::max<std::size_t>(activity.sampled_repos, 1));
  double runs = 0;
  for (const auto& [_, count] : activity.runs) runs = std::max(runs, real(count) * scale);

  for (const auto& [owner, list] : fleet.lists) {
    const bool serves = list.serves(name);
    const bool changes =
        runs > 0 || std::ranges::any_of(list.runners, [](const auto& each) { return each.second.busy; });
    if (serves && changes && demand.lists.insert(owner).second)
      demand.runners += std::ceil(real(list.runners.size()) / 100) * times_an_hour(list.period(fleet.policy.interval));
  }
  const Duration period = discovery_period(fleet.policy);
  const double finished = real(std::max<std::size_t>(activity.finished_runs, 1));
  const int put_off = options.expects_webhooks ? cadence::audit_factor : 1;
  const double lists = std::min(2 * runs, real(activity.active_repos) * scale * times_an_hour(put_off * period));
  const double periods_of_a_run =
      to_seconds(activity.run_time) / finished / to_seconds(period + 2 * fleet.policy.interval);
  const double reads_of_a_run =
      options.expects_webhooks ? periods_of_a_run / put_off : std::max(periods_of_a_run + 0.5, 1.0);
  const double annotations = real(activity.failed_runs) / finished;
  // A few runs say little of the rest.
  constexpr std::size_t fewest_read_runs = 10;
  const bool knows_share = activity.read_runs >= fewest_read_runs;
  const double self_hosted_runs = runs * (knows_share ? 1 - real(activity.hosted_runs) / real(activity.read_runs) : 1);
  // An App's new token voids every ETag.
  demand.jobs +=
      lists + self_hosted_runs * (reads_of_a_run + annotations) + (options.credential_of(name).app ? repos : 0);
  demand.free_looks += repos * times_an_hour(period);
}

Duration stretched(Duration duration, double factor) {
  return std::chrono::ceil<Duration>(duration * std::clamp(factor, 1.0, 1000.0));
}

}  // namespace

Forecast forecast(const fleet::Fleet& fleet, const Activities& activities, const Options& options,
                  const std::string& credential) {
  Demand demand;
  for (const auto& [name, scope] : fleet.scopes) {
    const Activity* activity = find_in(activities, name);
    if (scope.credential == credential) add_scope(demand, fleet, name, activity ? *activity : Activity{}, options);
  }
  Forecast result{.needed = std::llround(demand.runners + demand.jobs), .with_webhooks = options.expects_webhooks};
  double runners_short_by = 0;
  const double minutes_an_hour = 60 * share::by_priority[static_cast<std::size_t>(Priority::deadline)].of_the_minute;
  double jobs_short_by =
      (demand.runners + demand.jobs + demand.free_looks) / (minutes_an_hour * options.max_requests_per_minute);
  if (const auto limit = fleet.credentials.at(credential).hourly_limit) {
    const double allowed = std::max(static_cast<double>(*limit) * options.budget, 1.0);
    result.allowed = std::llround(allowed);
    runners_short_by = demand.runners / allowed;
    // Some of the runners' pages answer 304, so a little is always left.
    jobs_short_by = std::max(jobs_short_by, demand.jobs / std::max(allowed - demand.runners, allowed / 20));
  }
  const fleet::Policy& policy = fleet.policy;
  result.offline_runner = policy.detect.offline_after + stretched(3 * policy.interval, runners_short_by);
  result.waiting_job = stretched(policy.promised_for_a_wait(policy.detect.queue_wait), jobs_short_by);
  result.on_time = std::max(runners_short_by, jobs_short_by) <= 1;
  return result;
}

}  // namespace runnerwatch::github

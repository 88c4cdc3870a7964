#include "detect/parts.h"

namespace runnerwatch::detect::runner_outdated {
namespace {

using fleet::Version;

constexpr std::string_view kind = "runner_outdated";
constexpr Duration warning_notice = 14 * one_day;
constexpr Duration critical_notice = 2 * one_day;

// The runners of one scope that are on one version.
struct Use {
  std::vector<RunnerRef> runners;
  std::vector<std::string> pools;
  bool ephemeral = false;
  Time since = never;
  // Pools can be held to different versions; this is the strictest of them.
  std::optional<Version> latest;
  bool far_behind = false;
};

using Uses = std::map<std::pair<std::string, Version>, Use>;

Duration time_left(const fleet::Overview& overview, const Cutoff& cutoff) {
  return cutoff.at - (overview.now + overview.fleet.github_clock_lead);
}

// GitHub's cut-off holds whatever version the fleet is pinned to.
bool nears_its_cutoff(const fleet::Overview& overview, const Version& version, bool ephemeral) {
  const auto cutoff = cutoff_for(overview.fleet, version, ephemeral);
  return cutoff && time_left(overview, *cutoff) <= warning_notice;
}

void add_pool(Uses& uses, const fleet::Overview& overview, const fleet::ScopedName& name) {
  const fleet::Thresholds& thresholds = overview.fleet.policy.thresholds(name);
  const auto latest = overview.fleet.latest_version(thresholds);
  if (!thresholds.raises(kind)) return;
  const auto is_old = [&](const std::optional<Version>& version, bool ephemeral) {
    return version && (version < latest || nears_its_cutoff(overview, *version, ephemeral));
  };
  const auto add = [&](const std::optional<Version>& version, const RunnerRef& runner, Time since) {
    Use& use = uses[{name.scope, *version}];
    use.runners.push_back(runner);
    if (!holds(use.pools, name.name)) use.pools.push_back(name.name);
    use.ephemeral = use.ephemeral || runner.ephemeral;
    use.since = std::min(use.since, since);
    use.latest = std::max(use.latest, latest);
    use.far_behind =
        use.far_behind || (version < latest && (version->major != latest->major ||
                                                latest->minor - version->minor >= thresholds.versions_behind));
  };
  const fleet::PoolView& pool = overview.pools.at(name);
  for (const fleet::RunnerView& view : pool.runners) {
    const fleet::Runner& runner = *view.runner;
    // A new ephemeral runner that GitHub refuses is never seen online.
    const Time last_use =
        std::max({runner.work.last_work, runner.work.last_job_end, runner.ephemeral ? runner.first_seen : long_ago});
    if (is_old(runner.version, runner.ephemeral) &&
        (!runner.offline() || last_use >= overview.now - thresholds.failure_window))
      add(runner.version, ref_to(view), std::max(runner.first_seen, runner.version_changed_at));
  }
  // An ephemeral runner is gone after its job, and the next one starts from the same image.
  for (const fleet::Job* job : pool.jobs) {
    if (is_old(job->runner_version, job->runner_ephemeral) &&
        (job->runner_ephemeral || (!job->runner_listed && !overview.fleet.runner_of(*job)))) {
      add(job->runner_version, ref_to_runner_of(overview.fleet, *job), *job->started);
    }
  }
}

Finding finding_of(const fleet::Overview& overview, const std::string& scope, const Version& version, Use use) {
  const fleet::Fleet& fleet = overview.fleet;
  Finding finding{.key = {std::string(kind), scope, version.text()},
                  .severity = use.far_behind ? Severity::warning : Severity::info,
                  .since = std::max(use.since, fleet.versions.latest_since),
                  .confirmed_at = overview.now,
                  .pools = use.pools,
                  .machines = {.are_autoscaled = use.ephemeral},
                  .runners_owner = scope};
  // In their order, each is added at the end.
  std::ranges::sort(use.runners, {}, &RunnerRef::name);
  for (RunnerRef& runner : use.runners) finding.add(std::move(runner));
  finding.clues = {{.kind = Clue::Kind::runners, .names = finding.runner_names()},
                   {.kind = Clue::Kind::pools, .names = titles_of(fleet, scope, use.pools)}};
  OldVersion& details = finding.details.emplace<OldVersion>(OldVersion{version, use.latest});
  details.is_pinned = std::ranges::any_of(use.pools, [&](const std::string& pool) {
    return fleet.policy.thresholds({scope, pool}).latest_version.has_value();
  });
  if (const auto cutoff = cutoff_for(fleet, version, use.ephemeral)) {
    details.cutoff = cutoff->at;
    details.cutoff_is_of_registering = cutoff->is_of_registering;
    if (time_left(overview, *cutoff) <= warning_notice) finding.severity = Severity::warning;
    if (time_left(overview, *cutoff) <= critical_notice) finding.severity = Severity::critical;
  }
  return finding;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& /*open*/) {
  Uses uses;
  for (const auto& [name, _] : overview.pools) add_pool(uses, overview, name);
  return list_of(
      uses, [&](auto& use) { return finding_of(overview, use.first.first, use.first.second, std::move(use.second)); });
}

bool pool_has_moved_on(const fleet::Overview& overview, const Finding& last) {
  const Version& old = last.as<OldVersion>()->version;
  return std::ranges::any_of(overview.pools, [&](const auto& entry) {
    const auto newer = [&](const fleet::RunnerView& view) {
      return view.runner->version > old && view.runner->first_seen > last.since;
    };
    const auto ran_newer = [&](const fleet::Job* job) {
      return job->runner_version > old && job->started > last.since;
    };
    return entry.first.scope == last.key.scope && holds(last.pools, entry.first.name) &&
           (std::ranges::any_of(entry.second.runners, newer) || std::ranges::any_of(entry.second.jobs, ran_newer));
  });
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const Version& old = last.as<OldVersion>()->version;
  const auto is_current_in = [&](const std::string& pool) {
    return overview.fleet.latest_version(overview.fleet.policy.thresholds({last.key.scope, pool})) <= old;
  };
  // Once the version is out of use its cut-off is forgotten, and the runners tell how it ended.
  const bool was_only_retiring = last.as<OldVersion>()->latest <= old;
  if (was_only_retiring && overview.fleet.versions.cutoffs.contains(old) && !nears_its_cutoff(overview, old, true))
    return Ending{Resolution::recovered, Ending::Why::cutoff_put_off};
  if (!was_only_retiring && std::ranges::all_of(last.pools, is_current_in)) {
    return Ending{Resolution::recovered, Ending::Why::no_longer_behind};
  }
  const auto registered = still_registered(overview, last);
  // Switching a runner off for the night doesn't update it, and would bring the same alert each morning.
  if (std::ranges::any_of(registered, [&](const fleet::RunnerView* view) {
        return !view->runner->ephemeral && (!view->runner->version || view->runner->version == old);
      })) {
    return std::nullopt;
  }
  const bool updated =
      std::ranges::any_of(registered, [&](const fleet::RunnerView* view) { return view->runner->version > old; });
  if (updated || pool_has_moved_on(overview, last)) {
    return Ending{Resolution::recovered};
  }
  if (std::ranges::any_of(registered, [](const fleet::RunnerView* view) { return !view->runner->ephemeral; })) {
    return Ending{Resolution::runners_removed, Ending::Why::downgraded};
  }
  const bool ephemeral = std::ranges::any_of(last.pools, [&](const std::string& name) {
    const fleet::Pool* pool = find_in(overview.fleet.pools, {last.key.scope, name});
    return !pool || pool->is_autoscaled();
  });
  if (!ephemeral) return Ending{Resolution::runners_removed};
  return Ending{Resolution::window_passed};
}

}  // namespace

// Where lists give no versions, jobs do.
Detector detector() {
  return {
      .kind = kind, .needs = needs_runners_and_jobs_to_end, .find = find, .end = end, .reminders = Reminders::weekly};
}

}  // namespace runnerwatch::detect::runner_outdated

#include <fmt/format.h>

#include "base/collections.h"
#include "fleet/jobs.h"
#include "fleet/observe.h"
#include "github/watch.h"

namespace runnerwatch::github {
namespace {

using fleet::Job;
using fleet::Run;

Turn sooner(Turn left, Turn right) { return {std::min(left.due, right.due), std::min(left.wanted, right.wanted)}; }

bool has_unfinished_jobs(const Run& run, Time now) {
  return std::ranges::any_of(run.jobs, [&](const auto& entry) { return fleet::is_unfinished(run, entry.second, now); });
}

// Follows each known run and job to its end.
class JobWatch final : public Watch {
 public:
  explicit JobWatch(fleet::Fleet& fleet) : Watch(fleet, {Endpoint::run, Endpoint::jobs, Endpoint::job}) {}

  void plan(Planner& planner, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(const Read& read, const Listing& listing, Time at) override;
  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  Turn jobs_turn(const fleet::Run& run, Time now) const;
  Turn turn_for(const fleet::Run& run, const fleet::Job& job, Time now) const;
  Turn status_turn(const fleet::Run& run, Time now) const;
  Duration quiet_period(const fleet::Run& run, Time now) const;
};

void JobWatch::plan(Planner& planner, Time now) {
  for (const auto& [id, run] : fleet_.runs) {
    if (fleet::is_settled(fleet_, run)) continue;
    const Turn turn = jobs_turn(run, now);
    planner.plan({.endpoint = Endpoint::jobs, .id = id}, turn);

    // A run that the repository's list no longer reaches is asked for by id.
    if (!run.completed() && run.listed_at < fleet_.repos.at(run.repo).health.read_at() - fleet_.policy.interval) {
      planner.plan({.endpoint = Endpoint::run, .id = id}, status_turn(run, now));
    }
    // Likewise a job: its absence from a list proves nothing.
    for (const auto& [job_id, job] : run.jobs) {
      if (job.seen_at >= run.health.read_at() || !fleet::is_unfinished(run, job, now)) continue;
      planner.plan({.endpoint = Endpoint::job, .id = id, .item = job_id}, {run.health.read_at()});
    }
  }
}

Turn JobWatch::jobs_turn(const Run& run, Time now) const {
  const Duration interval = fleet_.policy.interval;
  const Time read_at = run.health.read_at();
  if (!run.health.last_success) return {run.first_seen};
  if (run.jobs_outdated()) return {.due = run.changed_at + interval, .wanted = run.changed_at};
  if (run.completed()) return {read_at + interval};

  // A job that waits on others appears without any change to its run.
  const Duration period = quiet_period(run, now);
  Turn turn{.due = read_at + period};
  if (period == discovery_period(fleet_.policy)) turn.wanted = read_at + 4 * interval;
  for (const auto& [_, job] : run.jobs) turn = sooner(turn, turn_for(run, job, now));
  return turn;
}

Turn JobWatch::turn_for(const Run& run, const Job& job, Time now) const {
  const Duration interval = fleet_.policy.interval;
  const Time read_at = run.health.read_at();
  if (fleet::waits_for_runner(run, job, now)) {
    const Time deadline = job.queued_at + fleet_.thresholds(job).queue_wait;
    return {.due = deadline > read_at ? deadline : read_at + 4 * interval, .wanted = read_at + interval};
  }
  if (!fleet::runs_on_own_runner(run, job, now)) return {};
  // Is the runner lost in mid-job, or has the job simply ended?
  const fleet::Thresholds& thresholds = fleet_.thresholds(job);
  const fleet::Runner* runner = fleet_.runner_of(job);
  if (runner && !runner->online) return {read_at + interval};
  if (!runner && job.runner_listed) {
    // The first look is put off, since a runner that is gone has nearly always finished.
    const Time lost_by = std::min(job.runner_missing_since, read_at) + thresholds.offline_after_in_job();
    return {std::max(lost_by, read_at + interval)};
  }
  // Its end, too, may tell of a lost runner.
  return {read_at + thresholds.offline_after + interval};
}

Turn JobWatch::status_turn(const Run& run, Time now) const {
  Turn turn{run.listed_at + quiet_period(run, now) + fleet_.policy.interval};
  // A job still queued in a run that has completed is a ghost, which must be known before its deadline.
  for (const auto& [_, job] : run.jobs) {
    const Time check_by = job.queued_at + fleet_.thresholds(job).queue_wait - fleet_.policy.interval;
    if (fleet::waits_for_runner(run, job, now) && check_by > run.listed_at) turn.due = std::min(turn.due, check_by);
  }
  return turn;
}

// Some runs stay unfinished for weeks with nothing to do.
Duration JobWatch::quiet_period(const Run& run, Time now) const {
  const bool ghost = now - run.updated > one_day && !has_unfinished_jobs(run, now);
  return discovery_period(fleet_.policy) * (ghost ? 12 : 1);
}

std::optional<Query> JobWatch::query(const Read& read) const {
  const Run* run = find_in(fleet_.runs, read.id);
  if (!run) return std::nullopt;
  const std::string actions = owner_path(fleet_.repos.at(run->repo).name) + "/actions";
  if (read.endpoint == Endpoint::job) return Query{fmt::format("{}/jobs/{}", actions, read.item)};
  return Query{fmt::format("{}/runs/{}{}", actions, read.id, read.endpoint == Endpoint::jobs ? "/jobs" : "")};
}

void JobWatch::succeeded(const Read& read, const Listing& listing, Time at) {
  Run& run = fleet_.runs.at(read.id);
  if (read.endpoint == Endpoint::jobs) {
    fleet::observe_jobs(fleet_, run, listing.as<fleet::JobReport>(), at);
  } else if (read.endpoint == Endpoint::job) {
    fleet::observe_job(fleet_, run, listing.as<fleet::JobReport>().front(), at);
  } else {
    fleet::observe_run(fleet_, fleet_.repos.at(run.repo), listing.as<fleet::RunReport>().front(), at);
  }
}

Ending JobWatch::failed(const Read& read, const fleet::Failure& failure, Time at) {
  Run& run = fleet_.runs.at(read.id);
  if (read.endpoint == Endpoint::jobs) {
    fleet::observe_jobs_failed(fleet_, run, failure, at);
  } else if (read.endpoint == Endpoint::job && failure.trouble == fleet::Trouble::not_found && run.health.up()) {
    run.jobs.erase(read.item);
  }
  return Ending::failed;
}

}  // namespace

std::unique_ptr<Watch> job_watch(fleet::Fleet& fleet) { return std::make_unique<JobWatch>(fleet); }

}  // namespace runnerwatch::github

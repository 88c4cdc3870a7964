#include <fmt/format.h>

#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

using fleet::Job;

// Where a runner list gives no versions, the start of a job's log does. One log speaks for a static runner, or
// for a whole ephemeral pool, whose runners share an image.
class LogWatch final : public Watch {
 public:
  explicit LogWatch(const fleet::Fleet& fleet) : Watch(fleet, {Endpoint::log}) {}

  void plan(Agenda& agenda, Time now) override {
    std::erase_if(samples_, [&](const auto& entry) { return entry.second.asked_at < now - 7 * one_day; });
    std::map<std::string, const Job*> newest;
    for (const auto& [_, run] : fleet_.runs) {
      if (std::ranges::any_of(fleet_.lists_serving(fleet_.repos.at(run.repo)), &fleet::RunnerList::gives_versions))
        continue;
      for (const auto& [id, job] : run.jobs) {
        if (!could_tell(job)) continue;
        const Job*& best = newest[subject_of(job)];
        if (!best || best->ended() < job.ended()) best = &job;
      }
    }
    // After a first handful, one for each interval, and the longest overdue first.
    std::vector<std::pair<Time, const Job*>> turns;
    for (const auto& [subject, job] : newest) {
      const Time turn = turn_for(find_in(samples_, subject), *job);
      if (turn <= now && !job->runner_version) turns.emplace_back(turn, job);
    }
    std::ranges::sort(turns, {}, [](const auto& turn) { return std::pair(turn.first, turn.second->id); });
    Time slot = std::max(next_slot_, now - cadence::first_logs * fleet_.policy.interval);
    constexpr const char* why = "only a log tells the runner's version";
    for (const auto& [turn, job] : turns) {
      if (slot > now) break;
      agenda.plan(fleet_.repo_of(*job).scope, {.endpoint = Endpoint::log, .id = job->run, .item = job->id},
                  {.outcome = {std::max(turn, job->seen_at) + cadence::leisure(fleet_.policy), why},
                   .spare = {job->seen_at, why}});
      slot += fleet_.policy.interval;
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const Job* job = fleet_.find_job(read.id, read.item);
    if (!job) return std::nullopt;
    return Query{fmt::format("{}/actions/jobs/{}/logs", owner_path(fleet_.repo_of(*job).name), job->id)};
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    const Job& job = fleet_.runs.at(read.id).jobs.at(read.item);
    const auto& versions = listing.as<fleet::Version>();
    if (!versions.empty()) observer.take_runner_version(job, versions.front());
    note(job, at);
  }

  // A log is never asked for twice: the runner's next job will do as well.
  ReadResult failed(fleet::Observer& /*observer*/, const Read& read, const fleet::Failure& /*failure*/,
                    Time at) override {
    note(fleet_.runs.at(read.id).jobs.at(read.item), at);
    return ReadResult::failed;
  }

 private:
  struct Sample {
    Time asked_at;
    Time job_ended;
    std::optional<fleet::Version> version;
    int repeats = 0;  // Readings in a row that told the same.
  };

  bool could_tell(const Job& job) const {
    if (job.status != fleet::JobStatus::completed || !job.started || job.hosted || job.copy) return false;
    // A lost runner's log is often missing.
    if (job.awaits_diagnosis || fleet::lost_its_runner(job)) return false;
    return fleet_.thresholds(job).raises("runner_outdated") && (job.runner_ephemeral || fleet_.runner_of(job));
  }

  static std::string subject_of(const Job& job) {
    return fmt::format("{}\n{}\n{}", job.pool.scope, job.pool.name, job.runner_ephemeral ? "" : job.runner_name);
  }

  Time turn_for(const Sample* last, const Job& job) const {
    if (!last) return long_ago;
    if (job.ended() <= last->job_ended) return never;
    const Duration for_an_image = cadence::log_of_an_image(fleet_.policy);
    const Duration for_a_machine = cadence::log_of_a_machine(fleet_.policy);
    const fleet::Thresholds& thresholds = fleet_.thresholds(job);
    if (!last->version) return last->asked_at + back_off(fleet_.policy.interval, last->repeats, for_a_machine);
    const fleet::CutoffReport* cutoff = find_in(fleet_.versions.cutoffs, *last->version);
    const bool behind = last->version < fleet_.latest_version(thresholds) || (cutoff && cutoff->last_job);
    if (!behind) return last->asked_at + (job.runner_ephemeral ? for_an_image : for_a_machine);
    // An ephemeral pool's incident lives on its jobs within `failure_window`.
    const Duration longest = job.runner_ephemeral ? thresholds.failure_window / 2 : for_an_image;
    return last->asked_at + back_off(cadence::log_of_an_old_version(fleet_.policy), last->repeats, longest);
  }

  void note(const Job& job, Time at) {
    Sample& sample = samples_[subject_of(job)];
    sample = {at, job.ended(), job.runner_version, sample.version == job.runner_version ? sample.repeats + 1 : 1};
    next_slot_ = std::max(next_slot_, at - cadence::first_logs * fleet_.policy.interval) + fleet_.policy.interval;
  }

  std::map<std::string, Sample> samples_;
  Time next_slot_ = long_ago;
};

}  // namespace

std::unique_ptr<Watch> log_watch(const fleet::Fleet& fleet) { return std::make_unique<LogWatch>(fleet); }

}  // namespace runnerwatch::github

#include "github/schedule/run_reader.h"
#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

// Reads why each job did not succeed, once: its annotations, and the end of its log if that is chosen as a sample.
class FailureWatch final : public Watch {
 public:
  FailureWatch(const fleet::Fleet& fleet, bool reads_logs)
      : Watch(fleet, {Endpoint::annotations, Endpoint::log_end}), reads_logs_(reads_logs) {}

  void plan(Agenda& agenda, Time now) override {
    for (const auto& [_, run] : fleet_.runs) {
      for (const Read& read : reads_of_failures(run)) {
        if (read.endpoint == Endpoint::annotations) {
          agenda.plan(scope_of(run), read, for_annotations(run.jobs.at(read.item), now));
        } else if (reads_logs_) {
          agenda.plan(scope_of(run), read, for_a_log(run.clues.at(read.item)));
        }
      }
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const fleet::Run* run = find_in(fleet_.runs, read.id);
    if (!run || !holds(reads_of_failures(*run), read)) return std::nullopt;
    return query_of_run(read, fleet_.repos.at(run->repo).name, *run);
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    const fleet::Run& run = fleet_.runs.at(read.id);
    const fleet::Job& job = run.jobs.at(read.item);
    if (read.endpoint == Endpoint::annotations) observer.take_success(fleet_.scopes.at(scope_of(run)).annotations, at);
    observer.take_clues(job, clues_after(read, &listing, run, fleet_.policy), at);
    if (const auto warning = version_warning_in(read, &listing)) observer.take_version_warning(job, *warning);
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    const fleet::Run& run = fleet_.runs.at(read.id);
    if (read.endpoint == Endpoint::annotations) {
      const fleet::Health& health = fleet_.scopes.at(scope_of(run)).annotations;
      // One 404 is a job that was deleted. Where nothing else was ever read, more of them mean a missing permission.
      if (failure.trouble == fleet::Trouble::forbidden ||
          (failure.is_refusal() && health.refused() && !health.last_success))
        observer.take_refusal_of_annotations(fleet_.repos.at(run.repo),
                                             at + cadence::after_many_refusals(fleet_.policy));
      observer.take_failure(health, failure, at);
    }
    if (read.endpoint == Endpoint::log_end || failure.is_refusal())
      observer.take_clues(run.jobs.at(read.item), clues_after(read, nullptr, run, fleet_.policy), at);
    return ReadResult::failed;
  }

 private:
  ReadTimes for_annotations(const fleet::Job& job, Time now) const {
    // It can no longer open an incident, but its verdict and its re-run still rest on it.
    if (job.ended() < now - fleet_.job_memory()) return {.counting = {job.seen_at, "the job failed a while ago"}};
    // A cancellation seldom hides a lost runner, and they come by the hundred.
    const Duration patience = job.conclusion == "cancelled" ? cadence::leisure(fleet_.policy) : Duration{};
    constexpr const char* why = "the job did not succeed";
    ReadTimes times{.outcome = {job.seen_at + patience, why}, .spare = {job.seen_at, why}};
    // A start finds so many that they would hold up those that end from then on.
    if (job.ended() < fleet_.started) std::swap(times.outcome, times.precaution);
    return times;
  }

  static ReadTimes for_a_log(const judge::Clues& clues) {
    // It is soon given up on, where a gauge only ages, so it is the first of the spare reads.
    ReadTimes times{.spare = {long_ago, "the log may say why the job failed"}};
    // Without annotations it is all the evidence, and the requests that they would have taken are free for it.
    if (!clues.annotations.is_known()) times.precaution = times.spare;
    return times;
  }

  bool reads_logs_;
};

}  // namespace

std::unique_ptr<Watch> failure_watch(const fleet::Fleet& fleet, bool reads_logs) {
  return std::make_unique<FailureWatch>(fleet, reads_logs);
}

}  // namespace runnerwatch::github

#include "fleet/diagnosis.h"
#include "github/failure_reads.h"
#include "github/watch.h"

namespace runnerwatch::github {
namespace {

// Reads the end of each log that has been chosen as a sample, once, with what the budget has to spare.
class LogEndWatch final : public Watch {
 public:
  explicit LogEndWatch(const fleet::Fleet& fleet) : Watch(fleet, {Endpoint::log_end}) {}

  void plan(Agenda& agenda, Time /*now*/) override {
    for (const auto& [run_id, run] : fleet_.runs) {
      for (const auto& [id, clues] : run.clues) {
        if (clues.log.state != judge::Reading::State::chosen) continue;
        // It is soon given up on, where a gauge only ages, so it is the first of the spare reads.
        Turn turn{.spare = {long_ago, "the log may say why the job failed"}};
        // Without annotations it is all the evidence, and the requests that they would have taken are free for it.
        if (!clues.annotations.is_known()) turn.precaution = turn.spare;
        agenda.plan(scope_of(run), {.endpoint = Endpoint::log_end, .id = run_id, .item = id}, turn);
      }
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const fleet::Job* job = job_named_by(fleet_, read);
    const judge::Clues* clues = job ? find_in(fleet_.runs.at(read.id).clues, read.item) : nullptr;
    if (!clues || !clues->log.is_pending()) return std::nullopt;
    return log_end_query(fleet_.repo_of(*job).name, *job);
  }

  void succeeded(fleet::Fleet& fleet, const Read& read, const Listing& listing, Time /*at*/) override {
    fleet::Job& job = *job_named_by(fleet, read);
    fleet::observe_log(fleet, job, reading_of_log(listing, job, fleet.policy.causes));
  }

  ReadResult failed(fleet::Fleet& fleet, const Read& read, const fleet::Failure& /*failure*/, Time /*at*/) override {
    fleet::observe_log(fleet, *job_named_by(fleet, read), {.state = judge::Reading::State::missing});
    return ReadResult::failed;
  }
};

}  // namespace

std::unique_ptr<Watch> log_end_watch(const fleet::Fleet& fleet) { return std::make_unique<LogEndWatch>(fleet); }

}  // namespace runnerwatch::github

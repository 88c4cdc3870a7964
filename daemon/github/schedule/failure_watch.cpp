
#include "fleet/blame/verdict.h"
#include "github/schedule/run_reader.h"
#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

// Reads the annotations of each job that did not succeed, once.
class AnnotationWatch final : public Watch {
 public:
  explicit AnnotationWatch(const fleet::Fleet& fleet) : Watch(fleet, {Endpoint::annotations}) {}

  void plan(Agenda& agenda, Time /*now*/) override {
    for (const auto& [run_id, run] : fleet_.runs) {
      for (const auto& [id, job] : run.jobs) {
        if (!job.awaits_diagnosis) continue;
        // A cancellation seldom hides a lost runner, and they come by the hundred.
        const Duration patience = job.conclusion == "cancelled" ? cadence::leisure(fleet_.policy) : Duration{};
        constexpr const char* why = "the job did not succeed";
        Turn turn{.outcome = {job.seen_at + patience, why}, .spare = {job.seen_at, why}};
        // A start finds so many that they would hold up those that end from then on.
        if (job.ended() < fleet_.started) std::swap(turn.outcome, turn.precaution);
        agenda.plan(scope_of(run), {.endpoint = Endpoint::annotations, .id = run_id, .item = id}, turn);
      }
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const fleet::Job* job = job_named_by(fleet_, read);
    if (!job || !job->awaits_diagnosis) return std::nullopt;
    return annotations_query(fleet_.repo_of(*job).name, *job);
  }

  void succeeded(fleet::Fleet& fleet, const Read& read, const Listing& listing, Time at) override {
    fleet::Job& job = *job_named_by(fleet, read);
    fleet.scopes.at(fleet.repo_of(job).scope).annotations.succeed(at);
    fleet::observe_annotations(fleet, job, &listing.as<judge::Annotation>(), at);
  }

  ReadResult failed(fleet::Fleet& fleet, const Read& read, const fleet::Failure& failure, Time at) override {
    fleet::Job& job = *job_named_by(fleet, read);
    fleet::Repo& repo = fleet.repos.at(fleet.runs.at(read.id).repo);
    fleet::Health& health = fleet.scopes.at(repo.scope).annotations;
    // One 404 is a job that was deleted. Where nothing else was ever read, more of them mean a missing permission.
    const bool lasting = failure.trouble == fleet::Trouble::forbidden ||
                         (failure.is_refusal() && health.refused() && !health.last_success);
    health.fail(failure, at);
    if (lasting) repo.annotations_refused_until = at + cadence::after_many_refusals(fleet.policy);
    if (failure.is_refusal()) fleet::observe_annotations(fleet, job, nullptr, at);
    return ReadResult::failed;
  }
};

}  // namespace

std::unique_ptr<Watch> annotation_watch(const fleet::Fleet& fleet) { return std::make_unique<AnnotationWatch>(fleet); }

}  // namespace runnerwatch::github

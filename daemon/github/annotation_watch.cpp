#include <fmt/format.h>

#include "fleet/observe.h"
#include "github/watch.h"

namespace runnerwatch::github {
namespace {

// Reads the annotations of each job that did not succeed, once.
class AnnotationWatch final : public Watch {
 public:
  explicit AnnotationWatch(fleet::Fleet& fleet) : Watch(fleet, {Endpoint::annotations}) {}

  void plan(Agenda& agenda, Time now) override {
    const Duration interval = fleet_.policy.interval;
    for (auto& [run_id, run] : fleet_.runs) {
      // Some tokens can't read annotations at all, and each refusal is charged.
      const bool refused = fleet_.repos.at(run.repo).annotations_refused_at > now - 120 * interval;
      for (auto& [id, job] : run.jobs) {
        if (job.awaits_diagnosis && refused)
          fleet::observe_diagnosis(fleet_, job, fleet::diagnose_unread(job.conclusion), now);
        if (!job.awaits_diagnosis) continue;
        // A cancellation seldom hides a lost runner, and they come by the hundred.
        const Duration patience = job.conclusion == "cancelled" ? 10 * interval : Duration{};
        agenda.plan(scope_of(run), {.endpoint = Endpoint::annotations, .id = run_id, .item = id},
                    {.outcome = job.seen_at + patience, .wanted = job.seen_at});
      }
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const fleet::Job* job = job_named_by(fleet_, read);
    if (!job || !job->awaits_diagnosis) return std::nullopt;
    return Query{fmt::format("{}/check-runs/{}/annotations", owner_path(fleet_.repo_of(*job).name), job->check_run),
                 [pages = 0](const Items&) mutable { return ++pages == 10; }};
  }

  void succeeded(const Read& read, const Listing& listing, Time at) override {
    fleet::Job& job = *job_named_by(fleet_, read);
    fleet_.scopes.at(fleet_.repo_of(job).scope).annotations.succeed(at);
    fleet::observe_diagnosis(fleet_, job, fleet::diagnose(job.conclusion, listing.as<std::string>()), at);
  }

  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override {
    fleet::Job& job = *job_named_by(fleet_, read);
    fleet::Repo& repo = fleet_.repos.at(fleet_.runs.at(read.id).repo);
    fleet::Health& health = fleet_.scopes.at(repo.scope).annotations;
    // One 404 is a job that was deleted. Where nothing else was ever read, more of them mean a missing permission.
    const bool lasting = failure.trouble == fleet::Trouble::forbidden ||
                         (failure.is_refusal() && health.refused() && !health.last_success);
    health.fail(failure, at);
    if (lasting) repo.annotations_refused_at = at;
    if (failure.is_refusal()) fleet::observe_diagnosis(fleet_, job, fleet::diagnose_unread(job.conclusion), at);
    return Ending::failed;
  }
};

}  // namespace

std::unique_ptr<Watch> annotation_watch(fleet::Fleet& fleet) { return std::make_unique<AnnotationWatch>(fleet); }

}  // namespace runnerwatch::github

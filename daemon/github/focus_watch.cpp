#include <fmt/format.h>

#include "fleet/observe.h"
#include "github/watch.h"

namespace runnerwatch::github {
namespace {

// Reads the one run, attempt or job that is to be explained. A failure is kept as that of its repository.
class FocusWatch final : public Watch {
 public:
  FocusWatch(const fleet::Fleet& fleet, Focus focus)
      : Watch(fleet, {Endpoint::run, Endpoint::jobs, Endpoint::job}), focus_(focus) {}

  void plan(Agenda& agenda, Time now) override {
    const Turn turn{{now, "it is to be explained"}};
    if (focus_.job != 0) agenda.plan(repo().scope, {.endpoint = Endpoint::job}, turn);
    if (focus_.job == 0 || job_) agenda.plan(repo().scope, {.endpoint = Endpoint::run}, turn);
    if (focus_.job == 0 && !fleet_.runs.empty()) agenda.plan(repo().scope, {.endpoint = Endpoint::jobs}, turn);
  }

  std::optional<Query> query(const Read& read) const override {
    const std::string actions = owner_path(repo().name) + "/actions";
    if (read.endpoint == Endpoint::job) return Query{fmt::format("{}/jobs/{}", actions, focus_.job)};
    std::string path = fmt::format("{}/runs/{}", actions, job_ ? job_->run : focus_.run);
    if (focus_.attempt != 0 && !job_) path += fmt::format("/attempts/{}", focus_.attempt);
    return Query{read.endpoint == Endpoint::jobs ? path + "/jobs" : path};
  }

  void succeeded(fleet::Fleet& fleet, const Read& read, const Listing& listing, Time at) override {
    if (read.endpoint == Endpoint::job) {
      job_ = listing.as<fleet::JobReport>().front();
    } else if (read.endpoint == Endpoint::jobs) {
      fleet::observe_jobs(fleet, fleet.runs.begin()->second, listing.as<fleet::JobReport>(), at);
    } else {
      fleet::observe_runs(fleet, only_repo(fleet), listing.as<fleet::RunReport>(), at);
      if (job_) fleet::observe_jobs(fleet, fleet.runs.begin()->second, {*job_}, at);
    }
    for (auto& [_, run] : fleet.runs) fleet::await_diagnoses(run);
    if (has_unfinished_job(fleet, at)) fleet::expect_own_runners(fleet, only_repo(fleet));
  }

  ReadResult failed(fleet::Fleet& fleet, const Read& /*read*/, const fleet::Failure& failure, Time at) override {
    only_repo(fleet).health.fail(failure, at);
    return ReadResult::failed;
  }

 private:
  const fleet::Repo& repo() const { return fleet_.repos.begin()->second; }
  static fleet::Repo& only_repo(fleet::Fleet& fleet) { return fleet.repos.begin()->second; }

  Focus focus_;
  std::optional<fleet::JobReport> job_;
};

}  // namespace

bool has_unfinished_job(const fleet::Fleet& fleet, Time now) {
  return std::ranges::any_of(fleet.runs, [&](const auto& run) {
    return std::ranges::any_of(run.second.jobs, [&](const auto& entry) {
      const fleet::Job& job = entry.second;
      return fleet::will_need_a_cause(fleet, run.second, job, now) ||
             (job.status == fleet::JobStatus::running && !fleet::ran_on_standard_hosted_runner(job));
    });
  });
}

std::unique_ptr<Watch> focus_watch(const fleet::Fleet& fleet, Focus focus) {
  return std::make_unique<FocusWatch>(fleet, focus);
}

}  // namespace runnerwatch::github

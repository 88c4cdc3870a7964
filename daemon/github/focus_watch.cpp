#include <fmt/format.h>

#include "fleet/observe.h"
#include "github/watch.h"

namespace runnerwatch::github {
namespace {

// Reads the one run, attempt or job that is to be explained. A failure is kept as that of its repository.
class FocusWatch final : public Watch {
 public:
  explicit FocusWatch(fleet::Fleet& fleet)
      : Watch(fleet, {Endpoint::run, Endpoint::jobs, Endpoint::job}), focus_(*fleet.policy.focus) {}

  void plan(Agenda& agenda, Time now) override {
    if (focus_.job != 0) agenda.plan(repo().scope, {.endpoint = Endpoint::job}, {now});
    if (focus_.job == 0 || job_) agenda.plan(repo().scope, {.endpoint = Endpoint::run}, {now});
    if (focus_.job == 0 && !fleet_.runs.empty()) agenda.plan(repo().scope, {.endpoint = Endpoint::jobs}, {now});
  }

  std::optional<Query> query(const Read& read) const override {
    const std::string actions = owner_path(repo().name) + "/actions";
    if (read.endpoint == Endpoint::job) return Query{fmt::format("{}/jobs/{}", actions, focus_.job)};
    std::string path = fmt::format("{}/runs/{}", actions, job_ ? job_->run : focus_.run);
    if (focus_.attempt != 0 && !job_) path += fmt::format("/attempts/{}", focus_.attempt);
    return Query{read.endpoint == Endpoint::jobs ? path + "/jobs" : path};
  }

  void succeeded(const Read& read, const Listing& listing, Time at) override {
    if (read.endpoint == Endpoint::job) {
      job_ = listing.as<fleet::JobReport>().front();
    } else if (read.endpoint == Endpoint::jobs) {
      fleet::observe_jobs(fleet_, fleet_.runs.begin()->second, listing.as<fleet::JobReport>(), at);
    } else {
      fleet::observe_runs(fleet_, repo(), listing.as<fleet::RunReport>(), at);
      if (job_) fleet::observe_jobs(fleet_, fleet_.runs.begin()->second, {*job_}, at);
    }
  }

  Ending failed(const Read& /*read*/, const fleet::Failure& failure, Time at) override {
    repo().health.fail(failure, at);
    return Ending::failed;
  }

 private:
  fleet::Repo& repo() const { return fleet_.repos.begin()->second; }

  fleet::Focus focus_;
  std::optional<fleet::JobReport> job_;
};

}  // namespace

std::unique_ptr<Watch> focus_watch(fleet::Fleet& fleet) { return std::make_unique<FocusWatch>(fleet); }

}  // namespace runnerwatch::github

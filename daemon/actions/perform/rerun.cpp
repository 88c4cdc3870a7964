#include "actions/perform/task.h"
#include "github/api/read.h"
#include "http/url.h"

namespace runnerwatch::actions {
namespace {

class RerunTask final : public Task {
 public:
  using Task::Task;

  void begin() override {
    read(
        run_path(), [this](const boost::json::value& body) { check_run(github::Fields(body)); },
        [this](const Reply& reply) {
          reply.status == 404
              ? finish(Outcome::refused, "The run has been deleted, or the credential can't see its repository.")
              : fail(reply);
        });
  }

 private:
  std::string actions_path() const { return github::owner_path(action_.place) + "/actions"; }
  std::string run_path() const { return fmt::format("{}/runs/{}", actions_path(), action_.subject); }
  std::string what_was_done() const {
    return count_of(action_.jobs, "job was", "jobs were") + " re-run." +
           (action_.only_job == 0 ? "" : " The run's other failures were left.");
  }

  // An old run is far down its repository's list, where its new attempt would be found late.
  fleet::RunReport take_run(const github::Fields& fields) {
    fleet::RunReport run = github::read_run(fields);
    const fleet::Repo* repo = find_in(fleet().repos, action_.repo);
    if (repo && run.attempt > action_.attempt) means_.observer.take_run(*repo, run, means_.now);
    return run;
  }

  void check_run(const github::Fields& fields) {
    const fleet::RunReport run = take_run(fields);
    if (run.attempt > action_.attempt) return find_done(what_was_done(), "It has been re-run already.");
    if (!run.completed()) return finish(Outcome::refused, "It is running.");
    if (std::string objection = objection_to(run, *means_.options.rerun); !objection.empty())
      return finish(Outcome::refused, std::move(objection));
    const std::string newer = fmt::format("{}/runs?per_page=100&branch={}&created={}..{}", actions_path(),
                                          http::encode_path(fields.optional_text("head_branch")), iso_time(run.created),
                                          iso_time(means_.now + one_day));
    read(newer, [this, run](const boost::json::value& body) {
      for (const boost::json::value& each : github::Fields(body).list("workflow_runs")) {
        if (const fleet::RunReport other = github::read_run(github::Fields(each)); overtakes(other, run))
          return finish(Outcome::refused, fmt::format("Run {} has overtaken it.", other.id));
      }
      rerun();
    });
  }

  void rerun() {
    const std::string path = action_.only_job == 0 ? run_path() + "/rerun-failed-jobs"
                                                   : fmt::format("{}/jobs/{}/rerun", actions_path(), action_.only_job);
    write(
        "re-run " + count_of(action_.jobs, "job"), {"POST", path},
        [this](const boost::json::value&) {
          read(
              run_path(),
              [this](const boost::json::value& body) {
                take_run(github::Fields(body));
                finish(Outcome::done, what_was_done());
              },
              [this](const Reply&) { finish(Outcome::done, what_was_done()); });
        },
        [this](const Reply& reply) {
          // As when another daemon was a moment sooner.
          const bool is_of_the_run = reply.status == 403 && !reply.lacks_permission;
          is_of_the_run ? finish(Outcome::refused, reply.error + ".") : fail(reply);
        });
  }
};

}  // namespace

std::unique_ptr<Task> rerun_task(Task::Means means, Action& action) {
  return std::make_unique<RerunTask>(std::move(means), action);
}

}  // namespace runnerwatch::actions

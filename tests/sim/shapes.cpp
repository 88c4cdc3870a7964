#include "sim/shapes.h"

#include <fmt/format.h>

#include "base/collections.h"

namespace runnerwatch::sim {
namespace {

namespace json = boost::json;

json::value or_null(const std::string& text) { return text.empty() ? json::value() : json::value(text); }

// GitHub's objects are mostly addresses that nobody needs.
json::value with_links(const World& world, json::object object, int count) {
  for (int n = 0; world.full_size && n < count; ++n) {
    object[fmt::format("resource_{}_url", n)] =
        fmt::format("https://api.github.com/repos/acme/some-repository/resource/{}", n);
  }
  return object;
}

json::array steps(const World& world, const Job& job) {
  json::array list;
  if (!job.started) return list;
  if (job.last_step != "Set up job")
    list.push_back(json::object{{"name", "Set up job"},
                                {"status", "completed"},
                                {"conclusion", "success"},
                                {"started_at", stamp(job.started)}});
  list.push_back(json::object{{"name", job.last_step},
                              {"status", job.status},
                              {"conclusion", or_null(job.conclusion)},
                              {"started_at", stamp(job.step_started)},
                              {"completed_at", stamp(job.completed)}});
  if (world.steps_move) list.back().as_object()["number"] = (job.completed.value_or(world.now) - *job.started) / 1min;
  return list;
}

json::value conclusion_of(const Run& run) {
  if (!run.forced_conclusion.empty()) return json::value(run.forced_conclusion);
  if (run.status() != "completed") return nullptr;
  const auto failed = [&](const Job* job) { return job->attempt == run.attempt && job->conclusion != "success"; };
  return std::ranges::any_of(run.jobs, failed) ? "failure" : "success";
}

std::string group_name(const Job& job) {
  if (!job.runner) return "";
  return job.runner->hosted ? "GitHub Actions" : "Default";
}

}  // namespace

json::value stamp(const std::optional<Time>& time) { return or_null(time ? iso_time(*time) : ""); }

json::value shape(const World& world, const Runner& runner) {
  json::array labels;
  for (const std::string& label : runner.labels)
    labels.push_back(
        json::object{{"id", 0}, {"name", label}, {"type", holds(linux_labels, label) ? "read-only" : "custom"}});
  json::object listed{{"id", runner.id},
                      {"name", runner.name},
                      {"os", runner.os},
                      {"status", runner.listed_online.value_or(runner.online) ? "online" : "offline"},
                      {"busy", runner.listed_busy.value_or(runner.busy)},
                      {"labels", std::move(labels)}};
  if (!runner.listed_status.empty()) listed["status"] = runner.listed_status;
  if (world.lists_versions) listed["version"] = or_null(runner.version);
  if (world.lists_flags) listed.insert({{"ephemeral", runner.ephemeral}, {"runner_group_id", runner.group}});
  return listed;
}

json::value shape(const World& /*world*/, const Group& group) {
  const auto workflows = group.only_workflows.value_or(std::vector<std::string>{});
  return json::object{{"id", group.id},
                      {"name", group.name},
                      {"visibility", group.only_repos ? "selected" : "all"},
                      {"allows_public_repositories", group.allows_public},
                      {"restricted_to_workflows", group.only_workflows.has_value()},
                      {"selected_workflows", json::array(workflows.begin(), workflows.end())}};
}

json::value shape(const World& world, const Repo& repo) {
  return with_links(
      world, {{"id", repo.id}, {"name", repo.name}, {"full_name", "acme/" + repo.name}, {"archived", repo.archived}},
      60);
}

json::value shape(const World& world, const Run& run) {
  const std::string commit(40, 'a');
  json::array called;
  for (const auto& [file, ref] : run.called_workflows)
    called.push_back(json::object{{"path", fmt::format("{}@{}", file, commit)}, {"sha", commit}, {"ref", ref}});
  return with_links(
      world,
      {{"id", run.id},
       {"status", run.status()},
       {"conclusion", conclusion_of(run)},
       {"run_attempt", run.attempt},
       {"name", run.workflow},
       {"path", fmt::format(".github/workflows/{}.yml", lower(run.workflow))},
       {"head_branch", run.branch},
       {"event", run.event},
       {"pull_requests",
        run.pull == 0 || run.from_fork ? json::array() : json::array{json::object{{"number", run.pull}}}},
       {"head_sha", run.head_commit()},
       {"workflow_id",
        run.repo->id + (run.workflow == "CI" ? 0 : static_cast<Id>(stable_hash(run.workflow) % 1000) << 40)},
       {"referenced_workflows", std::move(called)},
       {"repository",
        json::object{{"id", run.repo->id}, {"full_name", "acme/" + run.repo->name}, {"private", run.repo->is_private}}},
       {"head_repository", json::object{{"id", run.from_fork ? 1 : run.repo->id},
                                        {"full_name", (run.from_fork ? "stranger/" : "acme/") + run.repo->name}}},
       {"created_at", stamp(run.created)},
       {"updated_at", stamp(run.updated)}},
      150);
}

json::value shape(const World& world, const Job& job) {
  return with_links(
      world,
      {{"id", job.id},
       {"run_id", job.run->id},
       {"head_branch", job.run->branch},
       {"run_attempt", job.attempt},
       {"name", job.name},
       {"html_url",
        fmt::format("https://github.com/acme/{}/actions/runs/{}/job/{}", job.run->repo->name, job.run->id, job.id)},
       {"status", job.status},
       {"conclusion", or_null(job.conclusion)},
       {"created_at", stamp(job.created)},
       {"started_at", stamp(job.start_unstamped ? job.created : job.started.value_or(job.created))},
       {"workflow_name", job.run->jobs_name_the_workflow ? json::value(job.run->workflow) : json::value()},
       {"completed_at", stamp(job.completed)},
       {"labels", json::array(job.labels.begin(), job.labels.end())},
       {"runner_id", job.runner ? job.runner->id : 0},
       {"runner_name", or_null(job.runner ? job.runner->name : "")},
       {"runner_group_name", or_null(group_name(job))},
       {"steps", steps(world, job)}},
      20);
}

json::value workflow_job_event(const World& world, const Job& job) {
  return with_links(
      world,
      {{"action", job.status}, {"workflow_job", shape(world, job)}, {"repository", shape(world, *job.run->repo)}}, 30);
}

}  // namespace runnerwatch::sim

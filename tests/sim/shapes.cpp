#include "sim/shapes.h"

#include <fmt/format.h>

namespace runnerwatch::sim {
namespace {

namespace json = boost::json;

json::value or_null(const std::string& text) { return text.empty() ? json::value() : json::value(text); }

json::array steps(const Job& job) {
  json::array list;
  if (!job.started) return list;
  list.push_back(json::object{
      {"name", "Set up job"}, {"status", "completed"}, {"conclusion", "success"}, {"started_at", stamp(job.started)}});
  list.push_back(json::object{{"name", "Build"},
                              {"status", job.status},
                              {"conclusion", or_null(job.conclusion)},
                              {"started_at", stamp(job.step_started)}});
  return list;
}

std::string group_name(const Job& job) {
  if (!job.runner) return "";
  return job.runner->hosted ? "GitHub Actions" : "Default";
}

}  // namespace

json::value stamp(const std::optional<Time>& time) { return or_null(time ? iso_time(*time) : ""); }

json::value shape(const World& world, const Runner& runner) {
  json::array labels;
  for (const std::string& label : runner.labels) labels.push_back(json::object{{"id", 0}, {"name", label}});
  json::object listed{{"id", runner.id},
                      {"name", runner.name},
                      {"os", "Linux"},
                      {"status", runner.listed_online.value_or(runner.online) ? "online" : "offline"},
                      {"busy", runner.listed_busy.value_or(runner.busy)},
                      {"labels", std::move(labels)}};
  if (world.lists_details) {
    listed.insert(
        {{"ephemeral", runner.ephemeral}, {"version", or_null(runner.version)}, {"runner_group_id", runner.group}});
  }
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

json::value shape(const World& /*world*/, const Repo& repo) {
  return json::object{
      {"id", repo.id}, {"name", repo.name}, {"full_name", "acme/" + repo.name}, {"archived", repo.archived}};
}

json::value shape(const World& /*world*/, const Run& run) {
  return json::object{{"id", run.id},
                      {"status", run.status()},
                      {"run_attempt", run.attempt},
                      {"path", ".github/workflows/ci.yml"},
                      {"head_branch", "main"},
                      {"repository", json::object{{"private", run.repo->is_private}}},
                      {"created_at", stamp(run.created)},
                      {"updated_at", stamp(run.updated)}};
}

json::value shape(const World& /*world*/, const Job& job) {
  return json::object{{"id", job.id},
                      {"run_id", job.run->id},
                      {"run_attempt", job.attempt},
                      {"name", job.name},
                      {"html_url", fmt::format("https://github.com/acme/{}/actions/runs/{}/job/{}", job.run->repo->name,
                                               job.run->id, job.id)},
                      {"status", job.status},
                      {"conclusion", or_null(job.conclusion)},
                      {"created_at", stamp(job.created)},
                      {"started_at", stamp(job.start_unstamped ? job.created : job.started.value_or(job.created))},
                      {"workflow_name", "CI"},
                      {"completed_at", stamp(job.completed)},
                      {"labels", json::array(job.labels.begin(), job.labels.end())},
                      {"runner_id", job.runner ? job.runner->id : 0},
                      {"runner_name", or_null(job.runner ? job.runner->name : "")},
                      {"runner_group_name", or_null(group_name(job))},
                      {"steps", steps(job)}};
}

}  // namespace runnerwatch::sim

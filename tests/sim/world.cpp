#include "sim/world.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::sim {

std::string Run::status() const {
  if (!forced_status.empty()) return forced_status;
  const auto any = [&](std::string_view status) {
    return std::ranges::any_of(jobs, [&](const Job* job) { return job->attempt == attempt && job->status == status; });
  };
  for (const char* status : {"in_progress", "waiting", "pending", "queued"}) {
    if (any(status)) return status;
  }
  return any("completed") ? "completed" : "queued";
}

std::string Run::head_commit() const { return commit.empty() ? fmt::format("{:040x}", id) : commit; }

World::World(Time start) : now(start) { repo("app"); }

Runner& World::add_runner(std::string name, Labels labels) {
  const auto id = static_cast<Id>(every_runner_.size() + 1);
  return *(runners[id] = &every_runner_.emplace_back(Runner{id, std::move(name), std::move(labels)}));
}

Runner& World::add_pod(const std::string& scale_set) {
  Runner& pod = add_runner(fmt::format("{}-k8x2w-runner-{:05x}", scale_set, every_runner_.size()), {});
  pod.ephemeral = true;
  pod.os = "unknown";
  return pod;
}

Runner& World::add_machine(Labels labels) {
  Runner& machine =
      add_runner(fmt::format("i-0{:016x}", (every_runner_.size() + 1) * 0x9e3779b97f4a7c15), std::move(labels));
  machine.ephemeral = true;
  return machine;
}

Runner& World::hosted_runner() {
  // GitHub's own runners have ids from the same range as the others.
  return every_runner_.emplace_back(Runner{.id = 1, .name = "GitHub Actions 1", .hosted = true});
}

void World::remove(const Runner& runner) {
  if (!runner.hosted) runners.erase(runner.id);
}

Repo& World::repo(const std::string& name) {
  Id& id = names[lower(name)];
  if (repos.contains(id) && repos.at(id).name == name) return repos.at(id);
  id = ++next_id_;
  return repos[id] = {id, name};
}

void World::rename(Repo& repo, const std::string& name) {
  names[lower(name)] = repo.id;
  repo.name = name;
}

Run& World::add_run(const std::string& repo_name, Duration age) {
  Repo& home = repo(repo_name);
  const Id id = ++next_id_;
  Run& run = runs[id] = {.id = id, .repo = &home, .created = now - age, .updated = now - age};
  home.runs.insert(std::ranges::upper_bound(home.runs, run.created, {}, &Run::created), &run);
  return run;
}

Run& World::add_pull_run(Id number, const std::string& repo_name) {
  Run& run = add_run(repo_name);
  run.pull = number;
  run.event = "pull_request";
  run.branch = fmt::format("change-{}", number);
  pulls[number] = run.head_commit();
  return run;
}

void World::remove(Run& run) {
  for (const Job* job : run.jobs) jobs.erase(jobs.find(job->id));
  std::erase(run.repo->runs, &run);
  runs.erase(runs.find(run.id));
}

void World::rerun(Run& run) {
  const std::vector<Job*> before = run.jobs;
  ++run.attempt;
  run.updated = now;
  for (const Job* old : before) {
    if (old->attempt != run.attempt - 1 || old->conclusion != "success") continue;
    Job& copy = add_job(run, old->labels, {});
    copy.name = old->name;
    copy.status = old->status;
    copy.conclusion = old->conclusion;
    copy.started = old->started;
    copy.completed = old->completed;
    copy.runner = old->runner;
  }
}

Job& World::queue(Run& run, Labels labels, Duration age) {
  Job& job = add_job(run, std::move(labels), age);
  if (on_change) on_change(job);
  return job;
}

Job& World::add_job(Run& run, Labels labels, Duration age) {
  const Id id = ++next_id_;
  Job& job = jobs[id] = {.id = id,
                         .run = &run,
                         .attempt = run.attempt,
                         .name = fmt::format("build ({})", run.jobs.size() + 1),
                         .labels = std::move(labels),
                         .created = now - age};
  run.jobs.push_back(&job);
  return job;
}

Job& World::queue(Labels labels, Duration age) { return queue(add_run("app", age), std::move(labels), age); }

Job& World::start(Job& job, Runner& runner) {
  job.started = job.step_started = now;
  job.runner_version = runner.version;
  job.runner = &runner;
  runner.busy = true;
  set_status(job, "in_progress");
  return job;
}

Job& World::finish(Job& job, const std::string& conclusion, std::vector<std::string> annotations) {
  job.annotations = std::move(annotations);
  job.completed = now;
  job.conclusion = conclusion;
  if (job.runner) job.runner->busy = false;
  if (job.runner && job.runner->ephemeral) remove(*job.runner);
  set_status(job, "completed");
  return job;
}

void World::set_status(Job& job, const std::string& status) const {
  const std::string before = job.run->status();
  job.status = status;
  if (job.run->status() != before) job.run->updated = now;
  if (on_change) on_change(job);
}

}  // namespace runnerwatch::sim

#include <functional>
#include <random>

#include <fmt/format.h>

#include "fleet/facts/overview.h"
#include "fleet/observe/observer.h"
#include "support/catch.h"

namespace runnerwatch::fleet {
namespace {

constexpr Time start{1000h};
constexpr int count = 4;

using Observation = std::function<void(Observer&, const Fleet&)>;

// Job N runs on runner N.
struct Life {
  Time started;
  Time ended;
  bool passes;
};

JobReport job_at(Time at, Id id, const Life& life) {
  JobReport job{.id = id, .run = 2, .status = JobStatus::queued, .labels = Labels({"gpu"}), .created = start};
  if (at < life.started) return job;
  job.status = JobStatus::running;
  job.started = life.started;
  job.runner_name = fmt::format("dgx-{}", id);
  if (at < life.ended) return job;
  job.status = JobStatus::completed;
  job.completed = life.ended;
  job.conclusion = life.passes ? "success" : "failure";
  return job;
}

// Polls and webhooks of 10 minutes, in the order in which they were true.
std::vector<Observation> observations(std::mt19937_64& random) {
  std::vector<Life> lives;
  for (int n = 0; n < count; ++n) {
    const Time started = start + static_cast<int>(random() % 700) * 1s;
    lives.push_back({started, started + static_cast<int>(random() % 400) * 1s, random() % 2 == 0});
  }
  std::vector<Observation> all;
  for (Time at = start + 1min; at <= start + 10min; at += 1min) {
    std::vector<JobReport> jobs;
    std::vector<RunnerReport> runners;
    for (int n = 0; n < count; ++n) {
      const JobReport& job = jobs.emplace_back(job_at(at, n, lives[n]));
      runners.push_back({n, fmt::format("dgx-{}", n), job.labels, random() % 4 != 0, job.status == JobStatus::running});
      all.emplace_back(
          [job](Observer& observer, const Fleet&) { observer.take_webhook({{1, "acme/app"}, job}, start + 10min); });
    }
    const bool over = std::ranges::all_of(jobs, [](const JobReport& job) { return job.completed.has_value(); });
    const RunReport run{.id = 2, .status = over ? "completed" : "in_progress", .created = start, .updated = at};
    all.emplace_back(
        [=](Observer& observer, const Fleet& fleet) { observer.take_runners(fleet.lists.at("acme"), runners, at); });
    all.emplace_back([=](Observer& observer, const Fleet& fleet) { observer.take_jobs(fleet.runs.at(2), jobs, at); });
    all.emplace_back([=](Observer& observer, const Fleet& fleet) { observer.take_runs(fleet.repos.at(1), {run}, at); });
  }
  return all;
}

// How things stand, and what was counted. Not how long they have stood so: only readings in order vouch for that.
Names fleet_after(const std::vector<Observation>& observed) {
  Observer observer{{{.orgs = {"acme"}}, start}};
  const Fleet& fleet = observer.fleet();
  observer.take_repos("acme", {{1, "acme/app"}}, start);
  observer.take_runs(fleet.repos.at(1), {{.id = 2, .status = "queued", .created = start, .updated = start}}, start);
  for (const Observation& observe : observed) observe(observer, fleet);

  Names facts{fleet.runs.at(2).status};
  for (const auto& [name, runner] : fleet.lists.at("acme").runners)
    facts.push_back(fmt::format("{} {} {} {} {}", name, runner.pool, runner.online, runner.busy, runner.absences));
  for (const auto& [id, job] : fleet.runs.at(2).jobs) {
    facts.push_back(fmt::format("job {} {} {} {} {} {}", id, static_cast<int>(job.status), job.conclusion,
                                job.runner_name, job.pool.name, iso_time(job.started.value_or(long_ago))));
  }
  for (const JobEvent& event : observer.take_out_events())
    facts.push_back(fmt::format("counted {} {} {}", event.pool.name, event.detail, describe(event.length.value())));
  for (const auto& [name, queue] : Overview(fleet, start + 10min).queues)
    facts.push_back(fmt::format("queue {} {} {}", name.name, queue.jobs.size(), describe(queue.oldest_wait())));
  std::ranges::sort(facts);
  return facts;
}

}  // namespace

TEST_CASE("observations that are repeated or reordered give the same fleet") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    std::vector<Observation> observed = observations(random);
    const Names in_order = fleet_after(observed);
    for (int repeats = 0; repeats < 30; ++repeats) observed.push_back(observed[random() % observed.size()]);
    std::ranges::shuffle(observed, random);
    REQUIRE(fleet_after(observed) == in_order);
  }
}

}  // namespace runnerwatch::fleet

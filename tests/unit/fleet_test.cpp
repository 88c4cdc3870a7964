#include "fleet/facts/overview.h"
#include "fleet/observe/observer.h"
#include "support/catch.h"

namespace runnerwatch::fleet {
namespace {

constexpr Time start{1000h};

struct OneRepo {
  OneRepo() {
    observer.take_repos("acme", {{1, "acme/app"}}, start);
    observer.take_runs(fleet.repos.at(1), {{.id = 2, .status = "queued", .created = start, .updated = start}}, start);
  }

  const Runner& add(const std::string& name, std::vector<std::string> labels) {
    observer.take_runner(list(), {.id = 1, .name = name, .labels = Labels(std::move(labels)), .online = true}, start);
    return list().runners.at(name);
  }

  const RunnerList& list() { return fleet.lists.at("acme"); }
  const Run& run() { return fleet.runs.at(2); }

  Observer observer{{{.orgs = {"acme"}}, start}};
  const Fleet& fleet = observer.fleet();
};

JobReport running(const std::string& runner, const std::string& label) {
  return {.id = 3,
          .status = JobStatus::running,
          .labels = Labels({label}),
          .created = start,
          .started = start,
          .runner_name = runner};
}

}  // namespace

TEST_CASE("a version is three numbers") {
  CHECK(parse_version("v2.319.0") == Version{2, 319, 0});
  CHECK(parse_version("2.99.0") < parse_version("2.100.0"));
  for (const char* bad : {"", "2.319", "2.319.0.1", "2.x.0", "2..0", "-2.1.0"}) CHECK_FALSE(parse_version(bad));
}

TEST_CASE("equal labels share their room, and different ones stay different") {
  const Labels gpu({"GPU", "linux"});
  CHECK(&Labels({"linux"}).with(Labels({"gpu"})).names() == &gpu.names());
  CHECK(gpu.without(gpu) == Labels());
  std::vector<Labels> many;
  many.reserve(1000);
  for (int n = 0; n < 1000; ++n) many.emplace_back(Labels::Names{std::to_string(n)});
  for (int n = 0; n < 1000; ++n) CHECK(many[n].joined() == std::to_string(n));
  CHECK(Labels({"gpu", "linux"}) == gpu);
}

TEST_CASE_METHOD(OneRepo, "a pool is named by its labels, less the runner's own name") {
  CHECK(add("Metal-1", {"X64", "self-hosted", "metal-1", "Linux"}).pool == "linux,self-hosted,x64");
}

TEST_CASE_METHOD(OneRepo, "a scale set is named in its runners' names") {
  CHECK(add("linux-cpu16-g7znw-runner-x0001", {}).pool == "linux-cpu16");
  CHECK(add("linux-cpu16-runner-x0002", {}).pool == "linux-cpu16");
  CHECK(add("arm-runner-x0003", {}).ephemeral);
  CHECK_FALSE(add("gpu-runner-alpha", {"self-hosted", "gpu"}).ephemeral);
}

TEST_CASE_METHOD(OneRepo, "the label that its jobs ask for settles a scale set's name") {
  const Runner& runner = add("build-xxl24-runner-bcdfg", {});
  CHECK(runner.pool == "build");
  observer.take_job(run(), running(runner.name, "build-xxl24"), start + 1s);
  CHECK(runner.pool == "build-xxl24");
  CHECK(add("build-xxl24-runner-hjklm", {}).pool == "build-xxl24");
  CHECK(fleet.pools.size() == 1);
}

TEST_CASE_METHOD(OneRepo, "a failure counts once against its runner, though its run is read anew after a crash") {
  add("dgx-1", {"gpu"});
  JobReport failed = running("dgx-1", "gpu");
  failed.status = JobStatus::completed;
  failed.conclusion = "failure";
  failed.completed = start + 1min;
  failed.failed_step.name = "Test";
  for (const Time at : {start + 2min, start + 5min}) {
    observer.take_deletion_of_job(run(), 3);
    observer.take_job(run(), failed, at);
    observer.take_clues(run().jobs.at(3), {}, at);
    CHECK(fleet.results.size() == 1);
  }
}

TEST_CASE_METHOD(OneRepo, "a repeated or late observation of a job changes nothing") {
  const JobReport queued{.id = 3, .status = JobStatus::queued, .labels = Labels({"gpu"}), .created = start};
  JobReport done = running("dgx-1", "gpu");
  done.status = JobStatus::completed;
  done.completed = start + 1min;
  observer.take_job(run(), done, start + 2min);
  observer.take_job(run(), done, start + 3min);
  observer.take_job(run(), queued, start + 4min);
  CHECK(run().jobs.at(3).status == JobStatus::completed);
  CHECK(observer.take_out_events().size() == 2);
  CHECK(Overview(fleet, start + 5min).queues.empty());
}

TEST_CASE_METHOD(OneRepo, "a late observation of a runner doesn't undo a newer one") {
  observer.take_runner(list(), {.id = 1, .name = "a", .online = true}, start + 2s);
  observer.take_runner(list(), {.id = 1, .name = "a", .online = false}, start + 1s);
  CHECK(list().runners.at("a").online);
}

TEST_CASE_METHOD(OneRepo, "a runner is busy while its job runs, whatever its flag says") {
  add("dgx-1", {"gpu"});
  observer.take_job(run(), running("dgx-1", "gpu"), start + 1s);
  CHECK(Overview(fleet, start + 2s).pools.at({"acme", "gpu"}).count(RunnerState::busy) == 1);
}

TEST_CASE("a repository that is watched twice belongs to its organisation's scope") {
  const Fleet fleet({.orgs = {"acme"}, .repos = {"acme/app", "other/one", "other/two"}}, start);
  Names scopes;
  for (const auto& [name, _] : fleet.scopes) scopes.push_back(name);
  CHECK(scopes == Names{"acme", "other/one", "other/two"});
  CHECK(fleet.lists.at("acme/app").scope == "acme");
}

}  // namespace runnerwatch::fleet

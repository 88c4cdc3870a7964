#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

// Six repositories, each with a job of its own that has passed in the pool.
struct PassingPool : Scenario {
  PassingPool() {
    add_repos(world, 6);
    run_for(1min);
    round(0);
  }

  sim::Job& play(sim::Run& run, bool fails) {
    sim::Job& job = world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
    if (fails) job.last_step = step;
    if (fails) job.output = {fmt::format(fmt::runtime(output), run.repo->name)};
    return world.finish(job, fails ? "failure" : "success", {fails ? annotation : ""});
  }

  // The first so many repositories fail.
  void round(int failing, int repos = 6) {
    for (int n = 0; n < repos; ++n) {
      play(world.add_run(fmt::format("repo-{}", n)), n < failing);
      run_for(20s);
    }
    run_for(2min);
  }

  std::string step = "Test";
  std::string output;  // With {} for the repository.
  std::string annotation = "Process completed with exit code 127.";
};

}  // namespace

TEST_CASE_METHOD(PassingPool, "a broken image is told once, with its step and its start, and ends when jobs pass") {
  const Time began = world.now;
  for (int n = 0; n < 12; ++n) round(6);
  CHECK(field(incident("pool_failing"), "severity") == "critical");
  CHECK(field(incident("pool_failing"), "summary") ==
        fmt::format("Most jobs in k8s have been failing since {}, all in the step \"Test\"", readable_time(began)));
  CHECK_CONTAINS(get("/metrics"), R"(pool="k8s",cause="pool_failing"} 69)");
  round(0, 3);
  run_for(1h);
  CHECK(events_of(hook) == Names{"firing", "resolved"});
  CHECK(field(resolved(*this, "pool_failing"), "resolution") == "recovered");
}

TEST_CASE_METHOD(PassingPool, "a pool that fails some kinds of job is a warning, which time alone does not end") {
  for (int n = 0; n < 4; ++n) round(3);
  CHECK(field(incident("pool_failing"), "severity") == "warning");
  run_for(1h);
  CHECK(events_of(hook) == Names{"firing"});
}

TEST_CASE_METHOD(PassingPool, "a fault that only logs show takes in the like failures whose logs went unread") {
  annotation = sim::said::exit_1;
  output = "Cannot connect to the Docker daemon at unix:///var/run/docker.sock";
  for (int n = 0; n < 60; ++n) play(world.add_run("repo-0"), true);
  run_for(10min);
  CHECK(github.count("/logs") <= 20);
  CHECK(incident("pool_failing").at("jobs").as_array().size() == 60);
}

TEST_CASE_METHOD(PassingPool, "a step is named to everyone only if every repository has failed in it") {
  for (int n = 0; n < 12; ++n) {
    step = n % 6 == 5 ? "Test" : "Deploy the secret project";
    play(world.add_run(fmt::format("repo-{}", n % 6)), true);
    run_for(1min);
  }
  CHECK_LACKS(field(incident("pool_failing"), "summary"), "secret");
  CHECK_CONTAINS(join(list(incident("pool_failing"), "evidence"), " "), "secret");
}

TEST_CASE_METHOD(PassingPool,
                 "failing before the first own step needs no second repository, unless it may be the branch") {
  const auto [name, message, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"Set up runner", sim::said::exit_1, "hook_failed"},
       {"Initialize containers", "Cannot connect to the Docker daemon at unix:///var/run/docker.sock",
        "docker_unavailable"},
       {"Initialize containers", "Docker start fail with exit code 1", ""},
       {"Set up job", "Unable to resolve action acme/chekout, repository not found", ""},
       {"Test", sim::said::exit_1, ""}}));
  step = name;
  annotation = message;
  for (int n = 0; n < 8; ++n) round(1, 1);
  REQUIRE(incidents().size() == (cause.empty() ? 0 : 1));
  if (!cause.empty()) CHECK(field(incident("pool_failing"), "cause") == cause);
}

TEST_CASE_METHOD(PassingPool, "errors of the code are the pool's only where repositories have the very same") {
  const bool is_same = GENERATE(false, true);
  output = is_same ? "x.h:1:1: error: no such header" : "AssertionError in {}";
  for (int n = 0; n < 3; ++n) round(3, 3);
  CHECK(incidents().size() == (is_same ? 1 : 0));
}

TEST_CASE_METHOD(PassingPool,
                 "a hook that goes on failing one job in four has not recovered, and covers no other failure") {
  step = "Set up runner";
  round(6);
  for (int n = 0; n < 12; ++n) round(1, 4);
  step = "Test";
  round(1, 1);
  CHECK(events_of(hook) == Names{"firing"});
  CHECK_CONTAINS(get("/metrics"), R"(pool="k8s",cause="job_failed"} 1)");
}

TEST_CASE_METHOD(PassingPool, "one bad commit is no pool's fault, however wide") {
  const auto push = [&](bool fails) {
    for (int workflow = 0; workflow < 5; ++workflow) {
      sim::Run& run = world.add_run("repo-0");
      if (fails) run.commit = "bad";
      for (int n = 0; n < 40; ++n) play(run, fails);
    }
    run_for(5min);
  };
  step = GENERATE("Test", "Set up job", "Set up runner");
  push(false);
  push(true);
  round(0);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(PassingPool, "two broken branches among sound ones, or a registry's outage, are no pool's fault") {
  const bool is_outage = GENERATE(false, true);
  if (is_outage) annotation = "Unexpected HTTP response: 503";
  for (int n = 0; n < 8; ++n) round(is_outage ? 6 : 2);
  CHECK(hook.messages.empty());
}

}  // namespace runnerwatch::test

#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

void play_job(Scenario& scenario, sim::Runner& runner, int kind, const std::string& conclusion,
              Duration length = 1min) {
  sim::Job& job = scenario.world.start(scenario.world.queue({"self-hosted"}), runner);
  job.name = fmt::format("kind {}", kind);
  scenario.run_for(length);
  scenario.world.finish(job, conclusion, {conclusion == "failure" ? sim::said::exit_1 : ""});
}

}  // namespace

TEST_CASE_METHOD(Scenario, "a runner that keeps dropping off is flapping, unless it reboots after each job") {
  sim::Runner& runner = world.add_runner("metal-1");
  const bool reboots = GENERATE(false, true);
  for (int drop = 0; drop < 6; ++drop) {
    run_for(5min);
    if (reboots) play_job(*this, runner, 0, "success", 5s);
    runner.online = false;
    run_for(1min);
    runner.online = true;
  }
  run_for(40min);
  CHECK(hook.messages.size() == (reboots ? 0 : 2));
  if (!reboots) CHECK(field(resolved(*this, "runner_flapping"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "a runner that stays busy with no job is stuck, unless a repository can't be seen") {
  world.repo("secret");
  sim::Runner& runner = world.add_runner("metal-1");
  runner.busy = true;
  const bool hidden = GENERATE(false, true);
  if (hidden) github.fail("/acme/secret/", sim::error_reply(403, "No"));
  run_for(29min);
  CHECK(incidents().empty());
  run_for(1h);
  runner.busy = false;
  run_for(5min);
  CHECK(hook.messages.size() == (hidden ? 0 : 2));
  if (!hidden) CHECK(field(resolved(*this, "runner_stuck"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "a job that runs far longer than it ever has is stuck, once enough of its runs are known") {
  sim::Runner& runner = world.add_runner("metal-1");
  const int known = GENERATE(4, 5);
  run_for(1min);
  for (int n = 0; n < known; ++n) play_job(*this, runner, 0, "success", 20min);
  play_job(*this, runner, 0, "cancelled", 59min);
  CHECK(hook.messages.empty());
  play_job(*this, runner, 0, "cancelled", 65min);
  CHECK(hook.incidents("firing", "runner_stuck").size() == (known == 5 ? 1 : 0));
}

TEST_CASE_METHOD(Scenario, "one hang that passed blinds runner_stuck for no more than two weeks") {
  sim::Runner& runner = world.add_runner("metal-1");
  const int days = GENERATE(3, 15);
  run_for(1min);
  for (int n = 0; n < 5; ++n) play_job(*this, runner, 0, "success", 5min);
  play_job(*this, runner, 0, "success", 5h);
  for (int n = 0; n < 2 * days; ++n) {
    run_for(12h);
    play_job(*this, runner, 0, "success", 5min);
  }
  play_job(*this, runner, 0, "cancelled", 1h);
  CHECK(hook.incidents("firing", "runner_stuck").size() == (days == 15 ? 2 : 1));
}

TEST_CASE_METHOD(Scenario,
                 "a runner that fails what its peers pass is failing, and one that shares their failures is not") {
  const auto runners = add_runners(world, 2);
  const std::string peer_result = GENERATE("success", "failure");
  const int kinds = GENERATE(1, 3);
  run_for(1min);
  for (int n = 0; n < 8; ++n) {
    play_job(*this, *runners[1], n % kinds, peer_result);
    play_job(*this, *runners[0], n % kinds, "failure");
  }
  run_for(3min);
  REQUIRE(incidents().size() == (peer_result == "success" ? 1 : 0));
  if (peer_result != "success") return;
  CHECK(list(incident("runner_failing"), "runners") == Names{"metal-1"});
  CHECK_CONTAINS(
      list(incident("runner_failing"), "evidence").front(),
      kinds == 1
          ? "metal-1 failed \"kind 0\" in acme/app 8 of 8 times; its peers 0 of 8"
          : "metal-1 failed 8 of 8 jobs, last \"kind 1\" in acme/app; on the same kinds of job, its peers 0 of 8");
  play_job(*this, *runners[0], 9, "success");
  run_for(3h);
  CHECK(incidents().size() == 1);
  play_job(*this, *runners[0], 0, "success");
  run_for(5min);
  CHECK(field(resolved(*this, "runner_failing"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "a runner that swallows three whole runs is failing, and one that swallows one is not") {
  const auto runners = add_runners(world, 2);
  const int runs = GENERATE(1, 3);
  run_for(1min);
  for (int kind = 0; kind < 15; ++kind) play_job(*this, *runners[1], kind, "success");
  for (int n = 0; n < 15; n += 15 / runs) {
    sim::Run& run = world.add_run();
    for (int kind = n; kind < n + 15 / runs; ++kind) {
      sim::Job& job = world.start(world.queue(run, {"self-hosted"}), *runners[0]);
      job.name = fmt::format("kind {}", kind);
      world.finish(job, "failure", {sim::said::exit_1});
    }
    run_for(2min);
  }
  CHECK(incidents("runner_failing").size() == (runs == 3 ? 1 : 0));
}

TEST_CASE_METHOD(Scenario, "a broken main branch is no runner's fault, also after it is mended") {
  const auto runners = add_runners(world, 2);
  run_for(1min);
  for (int n = 0; n < 12; ++n) play_job(*this, *runners[n % 2], n, "failure");
  for (int n = 0; n < 12; ++n) play_job(*this, *runners[1], n, "success");
  run_for(5min);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "nor is one that fails only a few of the pool's jobs") {
  const auto runners = add_runners(world, 5);
  run_for(1min);
  for (int n = 2; n < 5; ++n) play_job(*this, *runners[n], 9, "success");
  for (int n = 0; n < 12; ++n) play_job(*this, *runners[n % 2], n / 2, "failure");
  for (int n = 0; n < 6; ++n) play_job(*this, *runners[1], n, "success");
  run_for(5min);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "one full disk is enough on a static runner, and three in an ephemeral pool") {
  sim::Runner& runner = world.add_runner("metal-1");
  const auto fill = [&](sim::Runner& on, const char* label) {
    world.finish(world.start(world.queue({label}), on), "failure", {sim::said::disk_full});
    run_for(3min);
  };
  run_for(1min);
  fill(runner, "self-hosted");
  CHECK_CONTAINS(list(incident("runner_failing"), "evidence").front(), "metal-1 has a full disk");
  for (int n = 0; n < 3; ++n) {
    CHECK(incidents().size() == 1);
    fill(world.add_pod("cpu4"), "cpu4");
  }
  CHECK(incidents().size() == 2);
  run_for(40min);
  CHECK(field(resolved(*this, "runner_failing"), "resolution") == "window_passed");
  CHECK(list(incident("runner_failing"), "runners") == Names{"metal-1"});
  play_job(*this, runner, 0, "success");
  run_for(5min);
  CHECK(incidents().empty());
}

}  // namespace runnerwatch::test

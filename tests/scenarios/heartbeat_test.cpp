#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "a runner that stops answering is announced once, in time, and so is its return") {
  const auto runners = add_runners(world, 3);
  run_for(std::chrono::seconds(GENERATE(61, 75, 89)));
  runners[0]->online = false;

  const Duration delay = time_to("heartbeat_lost");
  CHECK(delay >= 5min);
  CHECK(delay <= heartbeat_bound);
  run_for(3h);
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{"metal-1"});
  CHECK(field(incident("heartbeat_lost"), "severity") == "warning");
  REQUIRE(slack.messages.size() == 1);
  CHECK_CONTAINS(sim::as_read(slack.messages[0].body), "2 of the pool's 3 runners are online");

  runners[0]->online = true;
  run_for(2min);
  CHECK(slack.messages.size() == 1);
  run_for(1min);
  CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == "recovered");
  CHECK(slack.messages.size() == 2);
}

TEST_CASE_METHOD(Scenario, "blips shorter than offline_after never add up") {
  sim::Runner& runner = world.add_runner("metal-1");
  for (int blip = 0; blip < 2; ++blip) {
    run_for(1min);
    runner.online = false;
    CHECK(time_to("heartbeat_lost", 290s) == 290s);
    runner.online = true;
  }
}

TEST_CASE_METHOD(Scenario, "a rack that dies is one incident for each pool, critical from three runners") {
  const auto rack = add_runners(world, 40);
  const auto gpus = add_runners(world, 2, gpu);
  run_for(1min);
  for (sim::Runner* runner : rack) runner->online = false;
  for (sim::Runner* runner : gpus) runner->online = false;
  run_for(30min);

  const auto open = incidents();
  REQUIRE(open.size() == 2);
  CHECK(field(open[0], "severity") == "critical");
  CHECK(list(open[0], "runners").size() == 40);
  CHECK(field(open[1], "pool") == "gpu,self-hosted");
  CHECK(field(open[1], "severity") == "warning");
  CHECK(slack.messages.size() == 1);
}

TEST_CASE_METHOD(Scenario, "a runner lost in mid-job is flagged after two minutes, and stays so when the job fails") {
  sim::Runner& runner = world.add_runner("metal-1");
  sim::Job& job = world.start(world.queue({"self-hosted"}), runner);
  run_for(1min);
  runner.online = false;
  CHECK(time_to("heartbeat_lost") <= 2min + 90s);
  CHECK(list(incident("heartbeat_lost"), "job_ids") == Names{std::to_string(job.id)});

  world.finish(job, "failure");
  run_for(20min);
  CHECK(hook.incidents("firing", "heartbeat_lost").size() == 1);
  CHECK(hook.incidents("resolved", "heartbeat_lost").empty());
}

TEST_CASE_METHOD(Scenario, "a runner listed as offline is alive while it takes and finishes jobs") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  runner.online = false;
  for (int n = 0; n < 30; ++n) {
    sim::Job& job = world.start(world.queue({"self-hosted"}), runner);
    run_for(50s);
    world.finish(job);
    run_for(10s);
  }
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "registering a lost runner again is a recovery, and deleting it is not") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  runner.online = false;
  run_for(10min);
  world.remove(runner);

  SECTION("registered again") {
    world.add_runner("metal-1");
    run_for(5min);
    CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == "recovered");
  }
  SECTION("deleted") {
    run_for(5min);
    CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == "runners_removed");
    CHECK_LACKS(sim::as_read(slack.messages.back().body), "Recovered");
    CHECK_FALSE(metric(get("/metrics"), "runner_online"));
    CHECK(metric(get("/metrics"), "runners") == 0);
  }
}

TEST_CASE_METHOD(Scenario, "a runner that the list skips is asked for by id, and keeps its incident") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  runner.online = false;
  run_for(10min);
  github.fault = [](const sim::Target& target) {
    const http::Response empty{200, {}, R"({"total_count": 0, "runners": []})"};
    return target.path.ends_with("/runners") ? std::optional(empty) : std::nullopt;
  };
  run_for(10min);
  CHECK(github.count("/runners/1") > 0);
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{"metal-1"});
  CHECK(hook.messages.size() == 1);
}

TEST_CASE_METHOD(Scenario, "runners that never came are one notice, with no reminders") {
  for (int n = 0; n < 20; ++n) world.add_runner(fmt::format("ec2-{}", n), {fmt::format("own-{}", n)}).online = false;
  run_for(12h);
  CHECK(incidents().size() == 1);
  CHECK(list(incident("never_online"), "runners").size() == 20);
  CHECK(slack.messages.size() == 1);

  for (auto& [_, runner] : world.runners) runner->online = true;
  run_for(5min);
  CHECK(field(resolved(*this, "never_online"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "ephemeral runners that start offline and vanish are silent, and leave no series") {
  for (int n = 0; n < 12; ++n) {
    sim::Runner& pod = world.add_pod("cpu4");
    pod.online = false;
    sim::Job& job = world.queue({"cpu4"});
    run_for(6min);
    pod.online = true;
    world.start(job, pod);
    run_for(3min);
    world.finish(job);
  }
  run_for(5min);
  CHECK(hook.messages.empty());
  CHECK(metric(get("/metrics"), "jobs_completed_total", {R"(pool="cpu4")"}) == 12);
  CHECK_LACKS(get("/metrics"), "-runner-");
}

TEST_CASE_METHOD(Scenario, "an ephemeral pool's losses count from lost_share") {
  std::vector<sim::Runner*> pods;
  pods.reserve(100);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 100; ++n) pods.push_back(world.start(world.queue(run, {"spot"}), world.add_pod("spot")).runner);
  const auto lose_up_to = [&](int count) {
    for (int n = 0; n < count; ++n) pods[n]->online = false;
    run_for(4min);
  };
  run_for(1min);
  lose_up_to(1);
  CHECK(incidents().empty());
  lose_up_to(4);
  CHECK(field(incident("heartbeat_lost"), "severity") == "warning");
  lose_up_to(10);
  CHECK(field(incident("heartbeat_lost"), "severity") == "critical");
}

TEST_CASE_METHOD(Scenario, "an ending names every runner that came back, and removing leaked ones is a clean-up") {
  const auto runners = add_runners(world, 5);
  std::vector<sim::Runner*> leaked(30);
  for (std::size_t n = 0; n < leaked.size(); ++n) leaked[n] = &world.add_runner(fmt::format("old-{}", n), gpu);
  set_online(leaked, false);
  run_for(10min);
  for (sim::Runner* runner : leaked) world.remove(*runner);
  run_for(10min);
  CHECK_CONTAINS(headers_of(slack).back(), "Cleaned up");
  CHECK_CONTAINS(transcript_of(slack).back(), "and 25 more left the pool");

  set_online({runners[0], runners[1], runners[2]}, false);
  run_for(10min);
  for (sim::Runner* runner : runners) {
    runner->online = true;
    run_for(2min);
  }
  CHECK(field(resolved(*this, "heartbeat_lost"), "outcome") == "metal-1, metal-2 and metal-3 are online.");
}

}  // namespace runnerwatch::test

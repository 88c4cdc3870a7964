#include "scale/day.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

sim::Labels labels_for(const sim::Run& run) { return {fmt::format("runs-on={}/cuda-12", run.id)}; }

std::size_t series_in(const std::string& page) {
  return std::ranges::count_if(split(page, '\n'), [](const std::string& line) { return !line.starts_with('#'); });
}

std::size_t looks_by_id(const sim::GitHub& github) {
  return std::ranges::count_if(github.log, [](const sim::GitHub::Logged& entry) {
    return contains(entry.path, "/runners/") && parse_number<sim::Id>(entry.path.substr(entry.path.rfind('/') + 1));
  });
}

}  // namespace

TEST_CASE_METHOD(Scenario, "machines that come, do one job and go make their pool ephemeral") {
  run_for(1min);
  play_waves(*this);
  CHECK(pool_named(*this, "self-hosted,spot").at("ephemeral") == true);
  CHECK(pool_named(*this, "self-hosted,spot").at("inferred") == true);

  SECTION("a scale-down is no fault, and nor is a machine that never connects") {
    std::vector<sim::Runner*> spares{&world.add_machine(spot), &world.add_machine(spot), &world.add_machine(spot)};
    world.add_machine(spot).online = false;
    run_for(2min);
    for (sim::Runner* spare : spares) spare->online = false;
    run_for(1h);
    CHECK(hook.messages.empty());
    CHECK_LACKS(get("/metrics"), "i-0");
  }
  SECTION("a queue that then gets no machine is not scaling") {
    world.queue(spot);
    run_for(queue_bound);
    CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
  }
}

TEST_CASE_METHOD(Scenario, "machines that are never listed at work are told by their jobs") {
  run_for(65s);
  const bool listed_while_booting = GENERATE(true, false);
  for (int n = 0; n < 4; ++n) {
    sim::Runner& machine = world.add_machine(spot);
    machine.online = false;
    if (listed_while_booting) run_for(1min);
    world.finish(world.start(world.queue(spot), machine));
    run_for(3min);
  }
  world.queue(spot);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
}

TEST_CASE_METHOD(Scenario, "the runners of an owner that isn't watched are not taken for an autoscaler's") {
  run_for(1min);
  for (int n = 0; n < 4; ++n) {
    sim::Runner& runner = world.add_runner(fmt::format("shared-{}", n), gpu);
    runner.owner = "enterprises/unwatched";
    sim::Job& job = world.start(world.queue(gpu), runner);
    run_for(3min);
    world.finish(job);
  }
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "unknown");
}

TEST_CASE_METHOD(Scenario, "a static machine that shares an autoscaler's labels still alerts when it dies") {
  sim::Runner* machine = nullptr;
  SECTION("it has done two jobs") {
    run_for(1min);
    machine = &world.add_runner("i-static", spot);
    run_for(1min);
    for (int n = 0; n < 2; ++n) world.finish(world.start(world.queue(spot), *machine));
  }
  SECTION("it was there from the start, under another sort of name") { machine = &world.add_runner("metal-1", spot); }
  SECTION("its name only begins like theirs") { machine = &world.add_runner("i-metal-1", spot); }
  SECTION("it has outlived one job, under another sort of name") {
    run_for(1min);
    machine = &world.add_runner("metal-1", spot);
    run_for(1min);
    world.finish(world.start(world.queue(spot), *machine));
  }
  run_for(1min);
  play_waves(*this);
  CHECK(pool_named(*this, "self-hosted,spot").at("ephemeral") == false);
  CHECK(pool_named(*this, "self-hosted,spot").at("inferred") == true);
  CHECK(metric(get("/metrics"), "runner_online") == 1);
  machine->online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
}

TEST_CASE_METHOD(Scenario, "retiring half a rack, or replacing it, teaches nothing") {
  const auto rack = add_runners(world, 20);
  run_for(1min);
  for (int n = 0; n < 10; ++n) world.start(world.queue({"linux"}), *rack[n]);
  run_for(GENERATE(Duration(1s), Duration(2min)));
  for (auto& [_, job] : world.jobs) world.remove(*world.finish(job).runner);
  if (GENERATE(false, true)) {
    for (int n = 0; n < 10; ++n) world.add_runner(fmt::format("metal-new-{}", n));
  }
  run_for(10min);
  CHECK(pool_named(*this, "linux,self-hosted,x64").at("inferred") == false);
  CHECK(pool_named(*this, "linux,self-hosted,x64").at("idle") == world.runners.size());
  CHECK(hook.messages.empty());
  rack.back()->online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
}

TEST_CASE_METHOD(Scenario, "nor does a rack that is new, or was busy from the start, when a part of it goes") {
  const bool is_new = GENERATE(true, false);
  if (is_new) run_for(1min);
  const auto rack = add_runners(world, 10);
  for (int n = 0; n < 5; ++n) world.start(world.queue({"linux"}), *rack[n]);
  run_for(2min);
  for (auto& [_, job] : world.jobs) world.finish(job);
  if (is_new) run_for(2min);
  const bool under_the_same_names = GENERATE(true, false);
  for (int n = 0; n < 5; ++n) {
    world.remove(*rack[n]);
    world.add_runner(under_the_same_names ? rack[n]->name : fmt::format("metal-{}", 20 + n));
  }
  run_for(10min);
  rack.back()->online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
}

TEST_CASE_METHOD(Scenario, "machines that linger after their job, or stay listed as offline, are learnt too") {
  const bool stay_listed = GENERATE(true, false);
  run_for(1min);
  for (int round = 0; round < 3; ++round) {
    sim::Run& run = world.add_run();
    for (int n = 0; n < 3; ++n)
      world.start(world.queue(run, spot), world.add_runner(fmt::format("vm-{}{}", round, n), spot));
    run_for(2min);
    for (sim::Job* job : run.jobs) world.finish(*job).runner->online = !stay_listed;
    run_for(3min);
    if (stay_listed) continue;
    for (sim::Job* job : run.jobs) world.remove(*job->runner);
    run_for(1min);
  }
  world.queue(spot);
  run_for(queue_bound);
  CHECK(incidents().size() == 1);
  CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
}

TEST_CASE_METHOD(Scenario, "a busy static machine doesn't disguise the stopped autoscaler beside it") {
  world.start(world.queue(spot), world.add_runner("metal-1", spot));
  run_for(1min);
  play_waves(*this);
  run_for(5min);
  world.queue(spot);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
}

TEST_CASE_METHOD(Scenario, "a re-run whose label holds its attempt too is not taken for a typo") {
  sim::Run& run = world.add_run();
  world.rerun(run);
  world.queue(run, {fmt::format("codebuild-app-{}-2", run.id)});
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "runs_on") == "codebuild-app-*-2");
  CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
}

TEST_CASE_METHOD(Scenario, "labels that are each one machine's own don't crowd a lasting pool out of the metrics") {
  for (int n = 0; n < 210; ++n) world.add_machine({fmt::format("ec2-{:x}", n)});
  run_for(1min);
  world.runners.clear();
  run_for(3min);
  add_runners(world, 2, gpu);
  run_for(1min);
  CHECK(metric(get("/metrics"), "runners", {R"(pool="gpu,self-hosted")"}) == 2);
}

TEST_CASE_METHOD(Scenario, "runners that are deleted by the dozen are at once no longer counted") {
  const auto rack = add_runners(world, 20);
  run_for(61s);
  for (int n = 1; n < 20; ++n) world.remove(*rack[n]);
  run_for(35s);
  CHECK(metric(get("/metrics"), "runners") == 1);
}

TEST_CASE_METHOD(Scenario, "a slow machine gets longer to connect once one like it has come and gone") {
  run_for(1min);
  sim::Job& job = world.start(world.queue(spot), world.add_machine(spot));
  world.add_machine(spot).online = false;
  run_for(2min);
  world.finish(job);
  const Duration delay = 2min + time_to("never_online");
  CHECK(delay >= 15min);
  CHECK(delay <= 16min);
}

TEST_CASE_METHOD(Scenario, "what the list or the pool says outranks behaviour") {
  SECTION("the list") { world.lists_flags = true; }
  SECTION("the pool") {
    options.policy.pools = {{.name = "spot", .labels = fleet::Labels({"spot"}), .ephemeral = false}};
  }
  run_for(1min);
  play_waves(*this);
  sim::Runner& newcomer = world.add_runner("i-0newcomer", spot);
  run_for(1min);
  newcomer.online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
}

TEST_CASE_METHOD(Scenario, "an alert from before the autoscaler was known ends with the truth") {
  sim::Runner& spare = world.add_machine(spot);
  run_for(1min);
  spare.online = false;
  run_for(7min);
  play_waves(*this);
  run_for(5min);
  CHECK_CONTAINS(field(resolved(*this, "heartbeat_lost"), "outcome"), "turned out to be an autoscaler's");
}

TEST_CASE_METHOD(Scenario, "machines that vanish in mid-job are one loss, listed or not, and learnt or not") {
  run_for(1min);
  if (GENERATE(false, true)) play_waves(*this);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 5; ++n) world.start(world.queue(run, spot), world.add_machine(spot));
  if (GENERATE(false, true)) run_for(2min);
  for (sim::Job* job : run.jobs) world.remove(*job->runner);
  run_for(GENERATE(Duration(0s), Duration(10min)));
  for (sim::Job* job : run.jobs) world.finish(*job, "failure", {sim::said::lost});
  run_for(heartbeat_bound);
  CHECK(list(incident("heartbeat_lost"), "runners").size() == 5);
  CHECK_CONTAINS(field(incident("heartbeat_lost"), "advice"), "an autoscaler that deletes busy machines");
  run_for(1h);
  CHECK(hook.incidents("firing", "heartbeat_lost").size() == 1);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Scenario, "a stamp of each machine's start makes no pool of its own") {
  run_for(1min);
  for (int n = 0; n < 3; ++n)
    play_waves(*this, 2min, {"codebuild", fmt::format("cdkghr:started:{}", 1'772'442'000 + n)});
  CHECK(pool_named(*this, "codebuild").at("ephemeral") == true);
}

TEST_CASE_METHOD(Scenario, "a label with its run's id is one pool and one queue, and other numbers stay") {
  world.add_runner("metal-1", {"runs-on=12345678/cuda-12"});
  run_for(1min);
  for (int n = 0; n < 6; ++n) {
    sim::Run& run = world.add_run();
    sim::Job& job = world.start(world.queue(run, labels_for(run)), world.add_machine(labels_for(run)));
    run_for(2min);
    world.finish(job);
  }
  // It is idle, but can't take another run's job.
  world.add_machine(labels_for(world.add_run()));
  for (int n = 0; n < 6; ++n) {
    sim::Run& run = world.add_run();
    world.queue(run, labels_for(run));
  }
  run_for(queue_bound);
  const auto starved = incident("queue_starved");
  CHECK(field(starved, "runs_on") == "runs-on=*/cuda-12");
  CHECK(field(starved, "cause") == "not_scaling");
  CHECK(list(starved, "job_ids").size() == 6);
  CHECK(pool_named(*this, "runs-on=*/cuda-12").at("inferred") == true);
  CHECK(pool_named(*this, "runs-on=12345678/cuda-12").at("ephemeral") == false);
  CHECK_LACKS(get("/metrics") + get("/api/v1/status"), "runs-on=9");
}

TEST_CASE_METHOD(Scenario, "series and looks by id stay bounded while no machine has shown what it is") {
  std::deque<sim::Runner*> machines;
  for (int n = 0; n < 3000; ++n) machines.push_back(&world.add_machine(spot));
  std::size_t most_series = 0;
  for (int minute = 0; minute < 20; ++minute) {
    run_for(1min);
    most_series = std::max(most_series, series_in(get("/metrics")));
    for (int n = 0; n < 200; ++n, machines.pop_front()) {
      world.remove(*machines.front());
      machines.push_back(&world.add_machine(spot));
    }
  }
  CHECK(most_series < 650);
  CHECK(looks_by_id(github) <= 200);
  CHECK(monitor().fleet().lists.at("acme").runners.size() < 4200);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "every runner of a large static fleet has its series within an hour") {
  add_runners(world, 700);
  run_for(61min);
  CHECK(metric(get("/metrics"), "runner_online") == 700);
}

TEST_CASE("1,700 unmarked machines leave the budget to find faults in time") {
  const scale::Day day = scale::play({.size = scale::large_with_machines, .length = 100min});
  INFO(join(day.errors, "\n"));
  CHECK(day.total(&scale::Day::Sort::injected) >= 4);
  CHECK(day.errors.empty());
  CHECK(day.most_in_an_hour <= 4000);
}

}  // namespace runnerwatch::test

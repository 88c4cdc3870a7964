#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "a runner group that denies the job is named, with its reason") {
  world.lists_flags = GENERATE(true, false);
  world.add_runner("signer", {"release"}).group = 2;
  sim::Group& group = world.groups[2] = {2, "Release"};
  std::string reason;
  SECTION("selected repositories") {
    group.only_repos = {{"other"}};
    reason = "The group Release is limited to selected repositories, and acme/app is not one of them.";
  }
  SECTION("public repositories") {
    group.allows_public = world.repo("app").is_private = false;
    reason = "The group Release allows no public repositories, and acme/app is public.";
  }
  SECTION("selected workflows") {
    group.only_workflows = {
        {"acme/app/.github/workflows/release.yml@main", "acme/app/.github/workflows/ci.yml@refs/tags/v1"}};
    reason =
        "The group Release is limited to selected workflows, and .github/workflows/ci.yml at main is not one of them.";
  }
  run_for(1min);
  world.queue({"release"});
  CHECK(time_to("queue_starved") <= queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "group_denied");
  CHECK(list(incident("queue_starved"), "evidence").front() == reason);
}

TEST_CASE_METHOD(Scenario, "a failed read of the groups is tried again before a cause is told") {
  world.add_runner("signer", {"release"}).group = 2;
  world.groups[2] = {2, "Release", {{"other"}}};
  run_for(1min);
  world.queue({"release"});
  github.fail(GENERATE("/runner-groups", "/repositories"), sim::error_reply(502, "Bad gateway"));
  run_for(9min + 50s);
  github.fault = {};
  run_for(2min);
  CHECK(field(hook.incidents("firing", "queue_starved").at(0), "cause") == "group_denied");
}

TEST_CASE_METHOD(Scenario, "a group that no repository may use is taken for a possible drain") {
  world.add_runner("signer", {"release"}).group = 2;
  world.groups[2] = {2, "out-of-service", Names()};
  world.queue({"release"});
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "group_denied");
  CHECK_CONTAINS(field(incident("queue_starved"), "advice"), "If they were drained");
}

TEST_CASE_METHOD(Scenario, "a group that allows the job, or can't be read, denies nothing") {
  sim::Runner& signer = world.add_runner("signer", {"release"});
  signer.group = 2;
  signer.busy = true;
  world.groups[2] = {2, "Release", {{"app"}}, false, {{"Acme/app/.github/workflows/ci.yml@refs/heads/main"}}};
  SECTION("it allows") {}
  SECTION("it can't be read") {
    world.groups[2].only_repos = {{"other"}};
    github.fail(GENERATE("/runner-groups", "/repositories"), sim::error_reply(403, "No"));
  }
  world.queue({"release"});
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "all_busy");
}

TEST_CASE_METHOD(Scenario,
                 "a denied job that is cancelled has not recovered because an allowed repository was served") {
  sim::Runner& signer = world.add_runner("signer", {"release"});
  signer.group = 2;
  world.groups[2] = {2, "Release", {{"other"}}};
  sim::Job& denied = world.queue({"release"});
  run_for(15min);
  world.finish(denied, "cancelled");
  world.start(world.queue(world.add_run("other"), {"release"}), signer);
  run_for(10min);
  CHECK(field(resolved(*this, "queue_starved"), "resolution") == "jobs_cancelled");
}

TEST_CASE_METHOD(Scenario, "a runner that was deleted before the start doesn't hide that the rest are offline") {
  const auto runners = add_runners(world, 2, gpu);
  world.finish(world.start(world.queue(gpu), *runners[0]));
  world.remove(*runners[0]);
  world.now += 1min;
  runners[1]->online = false;
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "all_offline");
}

TEST_CASE_METHOD(Scenario, "the nearest pool is the one that a label may have been meant for") {
  world.add_runner("a", {"cpu4"});
  world.add_runner("b", {"gpu-a100"});
  world.queue({"gpu-a10"}, 1h);
  run_for(2min);
  CHECK(list(incident("queue_starved"), "evidence").front() == "The nearest pool is gpu-a100, which lacks gpu-a10.");
}

TEST_CASE_METHOD(Scenario, "larger hosted runners and ignored labels are someone else's queues") {
  world.larger_runners["acme"] = {"Big-32core"};
  options.policy.detect.ignore_labels = {"buildjet-*"};
  world.queue({"big-32core"}, 1h);
  world.queue({"BuildJet-4vcpu"}, 1h);
  run_for(20min);
  CHECK(hook.messages.empty());
  CHECK_FALSE(metric(get("/metrics"), "queue_jobs"));
}

TEST_CASE_METHOD(Scenario, "a job that 20 younger ones overtake while a runner idles is a ghost") {
  const auto runners = add_runners(world, 2, gpu);
  world.queue(gpu);
  const int overtakers = GENERATE(19, 20);
  for (int n = 0; n < overtakers; ++n) {
    run_for(20s);
    world.finish(world.start(world.queue(gpu), *runners[0]));
  }
  run_for(20min);
  CHECK(hook.messages.size() == (overtakers == 20 ? 0 : 1));
  CHECK(metric(get("/metrics"), "ghost_jobs") == (overtakers == 20 ? 1 : 0));
}

TEST_CASE_METHOD(Scenario, "a scale set serves the labels that its jobs have asked for") {
  for (int n = 0; n < 2; ++n) world.start(world.queue({"linux", "large"}), world.add_pod("arc"));
  run_for(2min);
  world.queue({"large"});
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "pool") == "arc");
  CHECK(field(incident("queue_starved"), "cause") == "all_busy");
}

TEST_CASE_METHOD(Scenario, "the machines of GitHub's larger runners are in no pool, and their jobs in no queue") {
  if (GENERATE(true, false)) github.fail("/hosted-runners", sim::error_reply(403, "No"));
  sim::Runner& larger = world.add_runner("Ubuntu-4core_85d6f8310731", {});
  sim::Runner& own = world.add_runner("metal_85d6f8310731");
  run_for(1min);
  world.finish(world.start(world.queue({"ubuntu-4core"}), larger), "failure", {sim::said::lost});
  world.add_runner("big_0c41f2e9ab07", {}).online = false;
  world.queue({"big"});
  larger.online = own.online = false;
  run_for(30min);
  CHECK(incidents().size() == 1);
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{own.name});
  CHECK(metric(get("/metrics"), "runners") == 1);
}

TEST_CASE_METHOD(Scenario, "an enterprise's larger runners are known by their names, or by a job that one took") {
  SECTION("the enterprise is watched") {
    options.policy.enterprises = {"enterprises/corp"};
    world.larger_runners["enterprises/corp"] = {"Big"};
  }
  SECTION("it isn't") {
    sim::Runner& machine = world.add_runner("big_0c41f2e9ab07", {});
    machine.owner = "enterprises/corp";
    world.finish(world.start(world.queue({"big"}), machine));
  }
  world.queue({"big"});
  run_for(30min);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "a group's allow-list judges a called workflow by its own ref") {
  const std::string file = "acme/shared/.github/workflows/build.yml";
  const auto [allowed, called, cause] = GENERATE(
      table<std::string, std::string, std::string>({{"refs/heads/main", "refs/heads/main", "not_dispatching"},
                                                    {"main", "refs/heads/main", "not_dispatching"},
                                                    {std::string(40, 'a'), "refs/tags/v2", "not_dispatching"},
                                                    {"refs/heads/main", "refs/heads/release/2", "group_denied"},
                                                    {"refs/tags/v2", "refs/heads/v2", "group_denied"}}));
  world.groups[2] = {.id = 2, .name = "Guarded", .only_workflows = {{file + "@" + allowed}}};
  world.add_runner("metal-1", gpu).group = 2;
  world.queue(gpu).run->called_workflows[file] = called;
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == cause);
  if (cause == "group_denied") CHECK_CONTAINS(field(incident("queue_starved"), "evidence"), file + " at " + called);
}

}  // namespace runnerwatch::test

#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

struct Remedies : Scenario {
  Remedies() { world.repo("app"); }

  sim::Job& build_on(sim::Runner& runner) {
    sim::Job& job = world.queue(gpu);
    job.name = "build";
    return world.start(job, runner);
  }

  void pass_builds_on(sim::Runner& runner) {
    for (int n = 0; n < 6; ++n) {
      sim::Job& job = build_on(runner);
      run_for(3min);
      world.finish(job);
    }
  }

  std::string kind_behind_the_queue() const {
    for (const auto& each : incidents()) {
      if (field(each, "id") == field(incident("queue_starved"), "caused_by")) return field(each, "kind");
    }
    return "";
  }

  std::string advice() const { return field(incident("queue_starved"), "advice"); }
};

}  // namespace

TEST_CASE_METHOD(Remedies, "a queue behind a wedged job is tied to that runner") {
  sim::Runner& runner = *add_runners(world, 1, gpu).front();
  pass_builds_on(runner);
  sim::Job& wedged = build_on(runner);
  run_for(5min);
  sim::Job& next = world.queue(gpu);
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(advice() == "Free metal-1: cancel the job, or restart the runner.");
  CHECK(kind_behind_the_queue() == "runner_stuck");
  CHECK(slack.messages.size() == 1);

  world.finish(wedged, "cancelled");
  world.start(next, runner);
  run_for(3min);
  CHECK_CONTAINS(advice(), "nothing more to mend");
}

TEST_CASE_METHOD(Remedies, "a queue behind a runner that is busy with no job asks for a restart") {
  add_runners(world, 1, gpu).front()->busy = true;
  run_for(1min);
  world.queue(gpu);
  run_for(queue_bound);
  CHECK_CONTAINS(advice(), "restart the busy runners");
  run_for(25min);
  CHECK(kind_behind_the_queue() == "runner_stuck");
}

TEST_CASE_METHOD(Remedies, "runners that have deregistered are named once jobs wait for the rest") {
  const auto runners = add_runners(world, 3, gpu);
  for (sim::Runner* runner : runners) pass_builds_on(*runner);
  world.remove(*runners[1]);
  world.remove(*runners[2]);
  run_for(1h);
  CHECK(slack.messages.empty());

  world.start(world.queue(gpu), *runners[0]);
  const bool are_replaced = GENERATE(false, true);
  for (int n = 0; n < 2 && are_replaced; ++n)
    world.start(world.queue(gpu), world.add_runner(fmt::format("fresh-{}", n), gpu));
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(kind_behind_the_queue() == (are_replaced ? "" : "heartbeat_lost"));
  CHECK((advice() == "Register metal-2 and metal-3 again.") == !are_replaced);
  CHECK(slack.messages.size() == 1);
}

TEST_CASE_METHOD(Remedies, "idle runners of an outdated version are to be updated, and GitHub is not blamed") {
  sim::Runner& runner = *add_runners(world, 1, gpu).front();
  const bool is_outdated = GENERATE(false, true);
  if (is_outdated) runner.version = "2.317.0";
  run_for(5min);
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_dispatching");
  CHECK(kind_behind_the_queue() == (is_outdated ? "runner_outdated" : ""));
  CHECK_CONTAINS(advice(), is_outdated ? "Update these runners" : "See GitHub's status page");
}

TEST_CASE_METHOD(Scenario, "advice fits the machine's system") {
  const auto [os, label, command, log] = GENERATE(table<std::string, std::string, std::string, std::string>(
      {{"Linux", "any", "systemctl status", "journal"},
       {"macOS", "any", "./svc.sh status", "Console"},
       {"Windows", "any", "Get-Service", "event log"},
       {"unknown", "Windows", "Get-Service", "event log"},
       {"unknown", "any", "its runner service.", "system log"}}));
  sim::Runner& runner = world.add_runner("box", {label});
  runner.os = os;
  run_for(1min);
  world.finish(world.start(world.queue({label}), runner), "failure", {sim::said::shutdown});
  run_for(heartbeat_bound);
  CHECK_CONTAINS(field(incident("heartbeat_lost"), "advice"), log);
  runner.online = false;
  world.queue({label});
  run_for(queue_bound);
  for (const char* kind : {"heartbeat_lost", "queue_starved"}) CHECK_CONTAINS(field(incident(kind), "advice"), command);
  CHECK(contains(get("/api/v1/incidents"), "systemctl") == (os == "Linux"));
}

TEST_CASE_METHOD(Scenario, "nobody is told to mend an autoscaler's runner by hand") {
  options.policy.pools = {{.name = "k8s", .runners = "k8s-*", .min_online = 3}};
  world.add_pod("k8s");
  world.add_pod("k8s").busy = true;
  world.queue({"k8s"});
  run_for(35min);
  for (const char* kind : {"pool_degraded", "queue_starved", "runner_stuck"}) {
    CHECK_CONTAINS(field(incident(kind), "advice"), "autoscaler");
    CHECK_LACKS(field(incident(kind), "advice"), "service");
  }
}

TEST_CASE_METHOD(Scenario, "a cause of your own brings your own next step") {
  options.policy.causes = {{"licence", "flexlm error", judge::Blame::infrastructure, "Restart lmgrd"}};
  sim::Runner& runner = *add_runners(world, 3).front();
  run_for(1min);
  std::string url;
  for (int n = 0; n < 6; ++n) {
    run_for(1min);
    sim::Job& job = world.finish(world.start(world.queue(world.add_run(), sim::linux_labels), runner), "failure",
                                 {"FlexLM error -15"});
    url = fmt::format("https://github.com/acme/app/actions/runs/{}", job.run->id);
  }
  run_for(5min);
  CHECK_CONTAINS(get("/api/v1/explain?url=" + url), "Restart lmgrd");
  CHECK_CONTAINS(transcript_of(slack).at(0), "Next step: Restart lmgrd.");
}

}  // namespace runnerwatch::test

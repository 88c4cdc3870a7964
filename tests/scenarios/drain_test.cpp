#include "scenarios/acting.h"
#include "scenarios/page.h"

namespace runnerwatch::test {
namespace {

struct Draining : Acting {
  Draining() {
    world.groups[2] = {2, "gpu"};
    for (sim::Runner* runner : runners) runner->group = 2;
  }

  void fill_disk_of(sim::Runner& runner, bool from_fork = false) {
    for (int n = 0; n < 3; ++n) {
      sim::Run& run = world.add_pull_run(std::ssize(world.runs) + 1);
      run.from_fork = from_fork;
      world.finish(world.start(world.queue(run, gpu), runner), "failure", {sim::said::disk_full});
    }
  }

  std::vector<sim::Runner*> runners = add_runners(world, 4, gpu);
  sim::Runner& first = *runners.front();
  const std::string drain = R"("action": "drain", "runner": "METAL-1", "reason": "new fan")";
  const std::string undrain = R"("action": "undrain", "runner": "metal-1")";
};

}  // namespace

TEST_CASE_METHOD(Draining, "a drained runner raises nothing and costs no availability, but is not forgotten") {
  options.actions = {};
  options.policy.pools = {{.name = "gpu", .labels = fleet::Labels(gpu), .min_online = 4}};
  options.commands.locating_flags = " --config /srv/watch.yaml";
  between_saves = 1h;
  run_for(1min);
  first.online = false;
  run_for(7min);
  act(drain);
  run_for(6 * one_day);
  CHECK(incidents().empty());
  CHECK_CONTAINS(transcript_of(slack).back(), "runnerwatch undrain metal-1 --config /srv/watch.yaml");
  CHECK_CONTAINS(get("/api/v1/runners?name=metal-1"), R"("state":"offline")");
  CHECK_CONTAINS(get("/api/v1/runners?name=metal-1"), R"("reason":"new fan","by":"admin")");
  CHECK(boost::json::parse(get("/api/v1/report?since=5d")).at("pools").at(0).at("availability").to_number<double>() ==
        1);
  run_for(25h);
  CHECK_CONTAINS(transcript_of(slack).back(), "out of service for over a week: metal-1");
  act(undrain);
  CHECK(time_to("heartbeat_lost") > 4min);
}

TEST_CASE_METHOD(Draining, "a drain moves a runner to a closed group, and back to its own when its time is up") {
  world.lists_flags = GENERATE(false, true);
  github.loses_answer = [loses = GENERATE(false, true)] { return loses; };
  run_for(1min);
  act(drain + R"(, "for": "2h")");
  run_for(5min);
  CHECK(world.groups.at(first.group).only_repos == Names{});
  crash();
  run_for(2h);
  CHECK(first.group == 2);
  CHECK(github.writes.size() == 3);
  CHECK(outcomes(actions::Kind::undrain) == Names{"done"});
  CHECK_FALSE(monitor().fleet().drain_of(first.name));
}

TEST_CASE_METHOD(Draining, "a person's own move of a drained runner wins") {
  run_for(1min);
  act(drain);
  first.group = 1;
  SECTION("at its return") { act(undrain); }
  SECTION("once it takes a job") {
    run_for(2min);
    world.start(world.queue(gpu), first);
    run_for(3min);
  }
  CHECK(first.group == 1);
  CHECK_FALSE(monitor().fleet().drain_of(first.name));
}

TEST_CASE_METHOD(Draining, "where groups can't serve a drain takes labels, and an open group is refused") {
  run_for(1min);
  SECTION("labels") {
    github.fail("/runner-groups", sim::error_reply(404, "Not Found"));
    act(drain);
    CHECK(first.labels == Names{"self-hosted"});
    CHECK_CONTAINS(ledger(), "no more than self-hosted can still reach it");
    run_for(5min);
    CHECK(monitor().fleet().pools.size() == 1);
    act(undrain);
    CHECK(first.labels == gpu);
  }
  SECTION("an open group") {
    world.groups[3] = {3, "out-of-service"};
    act(drain);
    CHECK(first.group == 2);
    CHECK_CONTAINS(ledger(), "Repositories may use the group");
  }
}

TEST_CASE_METHOD(Draining, "a sick runner is drained by itself, but not on a fork's word, nor beyond max_share") {
  options.actions.drain->automatic = true;
  options.policy.detect.disable = {"queue_starved"};
  run_for(1min);
  fill_disk_of(*runners[1], true);
  run_for(10min);
  CHECK(outcomes(actions::Kind::drain).empty());

  fill_disk_of(first);
  run_for(10min);
  fill_disk_of(*runners[2]);
  run_for(10min);
  CHECK(list_of(runners, &sim::Runner::group) == std::vector<sim::Id>{3, 2, 2, 2});
  CHECK_CONTAINS(join(transcript_of(slack), ""), "metal-1 is out of service; ");

  // What it failed before is no reason to drain it again.
  act(undrain);
  run_for(20min);
  CHECK(first.group == 2);
}

TEST_CASE_METHOD(Draining, "a drain leaves a repository's own runner of the same name in service") {
  options.policy.repo_rules["acme"].own_runners = true;
  world.repo("app");
  run_for(1min);
  act(drain);
  sim::Runner& namesake = world.add_runner("metal-1", {"arm"});
  namesake.owner = "acme/app";
  run_for(10min);
  namesake.online = false;
  run_for(15min);
  CHECK(field(incident("heartbeat_lost"), "pool") == "arm");
  CHECK_CONTAINS(boost::json::serialize(incident("heartbeat_lost").at("links")), "/acme/app/settings/actions/runners");
  CHECK_CONTAINS(act(drain).body, "acme/app/metal-1");
  const std::string drain_the_other = R"("action": "drain", "runner": "acme/app/metal-1", "reason": "new fan")";
  CHECK_CONTAINS(act(drain_the_other).body, "undrain it first");
  act(R"("action": "undrain", "runner": "acme/metal-1")");
  CHECK(first.group == 2);
  act(drain_the_other);
  CHECK((first.group == 2 && monitor().fleet().drain_of("metal-1", "acme/app")));
}

TEST_CASE_METHOD(Draining, "an automatic drain takes the runner that failed the jobs, and not another of its name") {
  options.actions.drain->automatic = true;
  options.policy.repo_rules["acme"].own_runners = true;
  sim::Runner& namesake = world.add_runner("metal-1", gpu);
  namesake.owner = "acme/app";
  world.repo("app");
  run_for(5min);
  const bool is_the_repositorys = GENERATE(true, false);
  fill_disk_of(is_the_repositorys ? namesake : first);
  run_for(10min);
  const auto& ledger = monitor().actor().memory().ledger;
  REQUIRE(ledger.latest(actions::Kind::drain, "metal-1"));
  CHECK(ledger.latest(actions::Kind::drain, "metal-1")->subject == (is_the_repositorys ? namesake : first).id);
  CHECK(outcomes(actions::Kind::drain).size() == 1);
}

TEST_CASE_METHOD(Acting, "only the leaks of a pool that is known to be ephemeral are pruned") {
  options.actions.prune->after = 1h;
  sim::Runner& metal = world.add_runner("metal-1");
  run_for(1min);
  play_waves(*this);
  for (int n = 0; n < 200; ++n) world.add_pod("k8s").online = false;
  sim::Runner& with_a_job = world.add_pod("k8s");
  with_a_job.busy = true;
  metal.online = with_a_job.online = world.add_machine(spot).online = false;
  run_for(55min);
  CHECK(github.writes.empty());
  run_for(30min);
  CHECK(world.runners.size() == 3);
  CHECK(std::ranges::count(github.writes, 204, &sim::GitHub::Logged::status) == std::ssize(github.writes));
}

TEST_CASE_METHOD(Draining, "a job whose runners are all drained is told so") {
  world.add_runner("mac-1", {"self-hosted", "mac"});
  run_for(1min);
  act(R"("action": "drain", "runner": "mac-1", "reason": "new fan")");
  world.queue({"mac"});
  run_for(13min);
  CHECK(field(incident("queue_starved"), "cause") == "all_drained");
  CHECK_CONTAINS(transcript_of(slack).back(), "Out of service: mac-1");
}

TEST_CASE_METHOD(Draining, "a drain that GitHub refuses mutes nothing, and its story says so") {
  sim::Runner& mac = world.add_runner("mac-1", {"self-hosted", "mac"});
  options.actions.credential.token = sim::token;
  run_for(1min);
  mac.online = false;
  run_for(10min);
  act(R"("action": "drain", "runner": "mac-1", "reason": "new fan")");
  run_for(5min);
  CHECK(outcomes(actions::Kind::drain) == Names{"failed"});
  CHECK_CONTAINS(field(incident("heartbeat_lost"), "actions_taken"), "mac-1 could not be drained");
  CHECK(slack.messages.size() == 1);
}

TEST_CASE_METHOD(Page, "the page drains a runner, shows why, and returns it") {
  allow_actions(options);
  const auto runners = add_runners(world, 2, gpu);
  run_for(1min);
  open();
  log_in();
  open("#runner/metal-1");
  shows({"Take it out of service"});
  browser.type("#drain-reason", "<b>fan</b>" + Browser::enter);
  shows({"It is under way"}, ".outcome");
  act([&] { run_for(10s); });
  shows({"Out of service: <b>fan</b>"});
  browser.click("Actions");
  shows({"By admin: <b>fan</b>", "moved to the group out-of-service"});
  check_looks("actions");
  browser.click("Return");
  shows({"Undrain"});
  act([&] {
    run_for(10s);
    CHECK(runners[0]->group == 1);
  });
}

TEST_CASE_METHOD(Page, "an incident's page re-runs what its story lost") {
  allow_actions(options);
  options.actions.rerun->repos = {"acme/other"};
  sim::Runner& runner = world.add_runner("metal-1", gpu);
  run_for(1min);
  sim::Run& run = world.add_pull_run(7);
  sim::Job& job = world.start(world.queue(run, gpu), runner);
  run_for(1min);
  world.finish(job, "failure", {sim::said::lost});
  run_for(5min);
  const std::string id = field(incident("heartbeat_lost"), "id");
  open();
  log_in();
  open("#incident-" + id);
  shows({"Re-run what was lost"});
  browser.click("Re-run what was lost");
  shows({"It is under way"}, ".outcome");
  act([&] {
    run_for(1min);
    CHECK(run.attempt == 2);
  });
}

}  // namespace runnerwatch::test

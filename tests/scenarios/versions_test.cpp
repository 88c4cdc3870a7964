#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "2.317.0 against 2.319.0 is one warning, repeated weekly") {
  const auto runners = add_runners(world, 30);
  for (int n = 0; n < 20; ++n) runners[n]->version = "2.317.0";
  run_for(8 * one_day);
  const auto outdated = incident("runner_outdated");
  CHECK(field(outdated, "summary") == "20 runners are on 2.317.0, 2 minor versions behind 2.319.0");
  CHECK(field(outdated, "severity") == "warning");
  CHECK(field(outdated, "deadline").empty());
  CHECK(slack.messages.size() == 2);

  for (sim::Runner* runner : runners) runner->version = "2.319.0";
  run_for(4min);
  CHECK(field(resolved(*this, "runner_outdated"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "versions are compared by their numbers") {
  using Row = std::pair<const char*, const char*>;
  const auto [version, severity] =
      GENERATE(Row{"2.99.0", "warning"}, Row{"1.400.0", "warning"}, Row{"2.318.9", "info"}, Row{"2.319.9", "info"},
               Row{"2.319.10", ""}, Row{"2.1000.0", ""}, Row{"", ""});
  world.latest_version = "2.319.10";
  world.add_runner("metal-1").version = version;
  run_for(2min);
  CHECK((incidents().empty() ? "" : field(incident("runner_outdated"), "severity")) == severity);
}

TEST_CASE_METHOD(Scenario, "urgency rises as GitHub's cut-off nears") {
  world.add_runner("metal-1").version = "2.318.0";
  const Time cutoff = world.cutoffs["2.318.0"] = world.now + 14 * one_day + 1h;
  run_for(59min);
  CHECK(field(incident("runner_outdated"), "severity") == "info");
  CHECK(slack.messages.empty());
  run_for(2min);
  CHECK(field(incident("runner_outdated"), "deadline") == iso_time(cutoff));
  CHECK(slack.messages.size() == 1);

  world.cutoffs["2.318.0"] = world.now + 47h;
  run_for(6min);
  CHECK(field(incident("runner_outdated"), "severity") == "critical");
  CHECK(hook.incidents("updated", "runner_outdated").size() == 1);
}

TEST_CASE_METHOD(Scenario, "an ephemeral pool's deadline is when it can no longer register") {
  world.add_pod("cpu4").version = "2.318.0";
  world.cutoffs["2.318.0"] = world.now + 40 * one_day;
  const Time last_registration = world.registration_cutoffs["2.318.0"] = world.now + one_day;
  run_for(2min);
  CHECK(field(incident("runner_outdated"), "deadline") == iso_time(last_registration));
}

TEST_CASE_METHOD(Scenario, "the latest version comes from the release where the downloads are refused") {
  world.add_runner("metal-1").version = "2.317.0";
  github.fail("/downloads", sim::error_reply(403, "Forbidden"));
  run_for(2min);
  CHECK(field(incident("runner_outdated"), "latest_version") == "2.319.0");
  CHECK(metric(get("/metrics"), "source_up", {R"(source="versions")"}) == 1);
}

TEST_CASE_METHOD(Scenario, "latest_version holds the fleet to a version") {
  options.policy.detect.latest_version = fleet::Version{2, 317, 0};
  world.add_runner("metal-1").version = "2.317.0";
  run_for(10min);
  CHECK(incidents().empty());
  CHECK(github.count("/downloads") == 0);
}

TEST_CASE_METHOD(Scenario, "an outdated runner that is switched off has not recovered") {
  sim::Runner& runner = world.add_runner("metal-1");
  runner.version = "2.317.0";
  run_for(5min);
  runner.online = false;
  run_for(2h);
  CHECK(hook.incidents("resolved", "runner_outdated").empty());
  world.remove(runner);
  run_for(5min);
  CHECK(field(resolved(*this, "runner_outdated"), "resolution") == "runners_removed");
}

TEST_CASE_METHOD(Scenario, "a pinned latest_version doesn't hide GitHub's cut-off") {
  options.policy.detect.latest_version = fleet::Version{2, 317, 0};
  sim::Runner& runner = world.add_runner("metal-1");
  runner.version = "2.317.0";
  world.cutoffs["2.317.0"] = world.now + 14 * one_day + 1h;
  run_for(55min);
  CHECK(incidents().empty());
  run_for(10min);
  CHECK(field(incident("runner_outdated"), "summary") == "1 runner is on 2.317.0, which GitHub is retiring");
  CHECK_CONTAINS(field(incident("runner_outdated"), "advice"), "raise latest_version");

  SECTION("it is updated") { runner.version = "2.319.0"; }
  SECTION("the cut-off is put off") { world.cutoffs["2.317.0"] += 30 * one_day; }
  run_for(10min);
  CHECK(field(resolved(*this, "runner_outdated"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "where the list has no versions, a few logs tell them, without the token") {
  world.lists_versions = false;
  sim::Runner& runner = world.add_runner("metal-1");
  runner.version = "2.317.0";
  const auto work_for = [&](Duration time) {
    for (; time > 0s; time -= 1min) {
      world.finish(world.start(world.queue({"self-hosted"}), runner));
      world.finish(world.start(world.queue({"cpu4"}), world.add_pod("cpu4")));
      run_for(1min);
    }
  };
  run_for(1min);
  work_for(3h);
  CHECK(list(incident("runner_outdated"), "runners") == Names{"metal-1"});
  CHECK(github.count("/logs") <= 12);
  REQUIRE_FALSE(github.log_store_requests.empty());
  for (const http::Request& request : github.log_store_requests)
    CHECK(http::header(request.headers, "Authorization").empty());

  runner.version = "2.319.0";
  work_for(65min);
  CHECK(field(resolved(*this, "runner_outdated"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "no log is read where the list has versions") {
  world.finish(world.start(world.queue({"self-hosted"}), world.add_runner("metal-1")));
  run_for(20min);
  CHECK(github.count("/logs") == 0);
}

TEST_CASE_METHOD(Scenario, "a runner that was just downgraded has been outdated since then") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(5h);
  runner.version = "2.316.0";
  const Time downgraded = world.now;
  run_for(2min);
  CHECK(*parse_iso_time(field(incident("runner_outdated"), "since")) >= downgraded);
}

}  // namespace runnerwatch::test

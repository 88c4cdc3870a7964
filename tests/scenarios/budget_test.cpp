
#include "scenarios/asked.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "an idle fleet costs almost nothing") {
  add_runners(world, 250);
  add_repos(world, 100);
  run_for(1h);
  const std::size_t charged = github.count("", 200);
  run_for(3h);
  CHECK(github.count("", 200) == charged);
  CHECK(metric(get("/metrics"), "runners") == 250);
}

TEST_CASE_METHOD(Scenario, "the reserve is left to others even if GitHub never answers 304") {
  github.sends_etags = false;
  add_repos(world, 1000);
  const auto runners = add_runners(world, 250);
  int most_used = 0;
  for (int minute = 0; minute < 150; ++minute) {
    run_for(1min);
    most_used = std::max(most_used, github.used);
  }
  CHECK(most_used > 3500);
  CHECK(most_used <= 4000);
  CHECK(events_of(hook) == Names{"firing"});
  CHECK_CONTAINS(field(incident("monitor_late"), "summary"), "rate limit allows too few requests");
  CHECK(boost::json::parse(get("/api/v1/status")).at("sources").at(1).at("late_seconds").as_int64() > 60);

  runners[0]->online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
}

TEST_CASE_METHOD(Scenario, "no minute has more than max_requests_per_minute") {
  options.github.max_requests_per_minute = 60;
  add_repos(world, 400);
  run_for(30min);
  REQUIRE(github.log.size() > 1000);
  Duration shortest = 1h;
  for (std::size_t n = 60; n < github.log.size(); ++n)
    shortest = std::min(shortest, github.log[n].at - github.log[n - 60].at);
  CHECK(shortest > 60s);
  CHECK(github.count("/actions/runners") >= 59);
}

TEST_CASE_METHOD(Scenario, "a rate limit stops every request for as long as GitHub asks") {
  add_repos(world, 50);
  run_for(5min);
  http::Response limited = sim::error_reply(GENERATE(403, 429), "You have exceeded a secondary rate limit.");
  Duration pause = 1min;
  SECTION("by Retry-After") {
    limited.headers.emplace_back("Retry-After", "200");
    pause = 200s;
  }
  SECTION("or else for a minute") {}
  github.fail("/", limited);
  run_until([&] { return github.log.back().status == limited.status; }, 1min);
  github.fault = nullptr;
  const std::size_t sent = github.log.size();
  run_for(10min);
  REQUIRE(github.log.size() > sent);
  CHECK(github.log[sent].at - github.log[sent - 1].at >= pause);
}

TEST_CASE_METHOD(Scenario, "when others have spent the budget, it says that it is blind and waits for the reset") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(5min);
  github.used = 4500;
  runner.busy = true;
  CHECK(time_to("monitor_blind") <= 7min);
  CHECK(field(incident("monitor_blind"), "cause") == "rate_limited");
  CHECK(github.used <= 4502);
  run_for(1h);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Scenario, "a server with no hourly limit is read at the usual pace") {
  github.hourly_limit.reset();
  github.sends_etags = false;
  run_for(1h);
  CHECK(github.count("/orgs/acme/actions/runners") >= 119);
}

TEST_CASE_METHOD(Stored, "a pause that GitHub asks for outlasts a restart, but not a change of token") {
  run_for(5min);
  http::Response limited = sim::error_reply(403, "You have exceeded a secondary rate limit.");
  limited.headers.emplace_back("Retry-After", "600");
  github.fail("/", limited);
  run_for(2min);
  github.fault = nullptr;
  crash();
  const bool new_token = GENERATE(false, true);
  if (new_token) github.accepted_token = options.github.credential.token = "ghp_another";
  const std::size_t sent = github.log.size();
  run_for(7min);
  CHECK((github.log.size() > sent) == new_token);
  run_for(3min);
  CHECK(github.log.size() > sent);
}

TEST_CASE_METHOD(Stored, "a restart is charged only for what has changed") {
  add_repos(world, 300);
  for (int n = 0; n < 300; ++n) world.finish(world.queue(world.add_run(fmt::format("repo-{}", n)), gpu));
  run_for(20min);
  REQUIRE(github.used > 600);
  crash();
  const int before = github.used;
  world.queue(world.add_run("repo-7"), gpu);
  CHECK(time_to("queue_starved") <= queue_bound);
  CHECK(github.used - before < 40);
}

TEST_CASE_METHOD(Stored, "a restart is charged nothing for idle runners and waiting jobs") {
  add_runners(world, 450);
  for (int n = 0; n < 40; ++n) world.queue(gpu);
  run_for(15min);
  crash();
  const int before = github.used;
  run_for(2min);
  CHECK(github.used - before <= 2);
  CHECK(metric(get("/metrics"), "runners") == 450);
  CHECK_CONTAINS(field(incident("queue_starved"), "summary"), "40 jobs have waited up to 1");
}

TEST_CASE_METHOD(Asked, "being late for lost jobs alone is monitor_late") {
  github.hourly_limit = 900;
  options.policy.detect.disable = {"pool_failing", "runner_failing"};
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(2h);
  for (int n = 0; n < 600 && incidents("monitor_late").empty(); ++n) {
    world.finish(world.start(world.queue(sim::linux_labels), runner), "failure", {sim::said::exit_1});
    run_for(8s);
  }
  CHECK_CONTAINS(field(incident("monitor_late"), "summary"), "A lost job in acme now takes up to");
}

}  // namespace runnerwatch::test

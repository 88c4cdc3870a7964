#include "scale/day.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

struct LargeFleet : Stored {
  LargeFleet() { state_file.clear(); }

  void play(Duration length) { scale::run_fleet(*this, fleet, length); }

  // How long it took for such an incident to be open; the limit if none was.
  Duration play_until(std::string_view kind, const std::string& subject, Duration limit) {
    const auto is_it = [&](const alert::Incident* each) {
      return each->finding.key.kind == kind && (subject.empty() || each->finding.key.subject == subject);
    };
    Duration taken{};
    for (; taken < limit && std::ranges::none_of(monitor().incidents(), is_it); taken += 1s) play(1s);
    return taken;
  }

  scale::BusyFleet fleet{world, scale::large, 1};
};

std::size_t logs_read_in_an_hour(const scale::Size& size, int hourly_limit, Duration warm_after, bool is_refused) {
  Scenario scenario;
  scale::BusyFleet fleet(scenario.world, size, 1);
  scenario.github.hourly_limit = hourly_limit;
  if (is_refused) scenario.github.fail("/annotations", sim::error_reply(403, "No"));
  scale::run_fleet(scenario, fleet, warm_after);
  const std::size_t before = scenario.github.count("/logs");
  scale::run_fleet(scenario, fleet, 1h);
  return scenario.github.count("/logs") - before;
}

}  // namespace

TEST_CASE_METHOD(LargeFleet, "when another tool spends the token, it says so, and still finds a dead runner") {
  play(8min);
  github.used = 3400;
  play(7min);
  fleet.idle_static_runner().online = false;
  CHECK(play_until("heartbeat_lost", "", 1h) < 14min);
  REQUIRE(play_until("monitor_late", "", 1h) < 14min);
  CHECK(field(incident("monitor_late"), "cause") == "rate_limited");
  CHECK_CONTAINS(field(incident("monitor_late"), "summary"), "others are spending");
  play(90min);
  CHECK(field(resolved(*this, "monitor_late"), "resolution") == "recovered");
  CHECK_CONTAINS(field(resolved(*this, "monitor_late"), "summary"), "others are spending");
}

TEST_CASE_METHOD(LargeFleet, "when replies take 2 s, it says so, and runners and busy repositories come first") {
  play(10min);
  latency = 2s;
  play(GENERATE(15min, 90min));
  CHECK(field(incident("monitor_late"), "cause") == "slow_replies");
  world.queue(world.add_run(fleet.busy_repo()), gpu);
  fleet.idle_static_runner().online = false;
  const Duration dead_runner = play_until("heartbeat_lost", "", 1h);
  CHECK(dead_runner < 14min);
  CHECK(dead_runner + play_until("queue_starved", "gpu,self-hosted", 1h) < 29min);
  CHECK(hook.incidents("firing", "monitor_late").size() == 1);
}

TEST_CASE_METHOD(LargeFleet,
                 "restarts every few minutes spend no more than the budget, and leave no repository unread") {
  state_file = *this / "state.db";
  play(10min);
  const std::size_t pages_of_repos = github.count("/orgs/acme/repos", 200);
  world.queue(world.add_run("repo-990"), gpu);
  for (int restart = 0; restart < 12; ++restart) {
    crash();
    play(3min);
    if (restart == 3) CHECK(incidents("queue_starved").size() == 1);
  }
  CHECK(github.used <= 4000);
  CHECK(github.count("/orgs/acme/repos", 200) == pages_of_repos);
  world.queue(world.add_run(fleet.idle_repo()), {"typo"});
  fleet.idle_static_runner().online = false;
  const Duration dead_runner = play_until("heartbeat_lost", "", 1h);
  CHECK(dead_runner <= heartbeat_bound);
  CHECK(dead_runner + play_until("queue_starved", "typo", 1h) <= queue_bound);
}

TEST_CASE_METHOD(LargeFleet, "a restart doesn't count the delay from zero again") {
  state_file = *this / "state.db";
  play(10min);
  latency = 2s;
  play(40min);
  const auto late_by = [&] { return monitor().poller().lateness().scopes.at("acme").queues; };
  const Duration before = late_by();
  REQUIRE(before > 10min);
  crash();
  play(3min);
  CHECK(late_by() > before * 4 / 5);
  CHECK(incidents("monitor_late").size() == 1);
}

TEST_CASE("logs wait for spare requests, unless annotations are refused") {
  const bool is_refused = GENERATE(false, true);
  // This limit leaves the medium fleet nothing to spare. With 5,000 it reads about 30.
  CHECK((logs_read_in_an_hour(scale::medium, 1200, 1h, is_refused) > 10) == is_refused);
}

TEST_CASE("the large fleet's logs wait for spare requests, unless annotations are refused", "[.long]") {
  const bool is_refused = GENERATE(false, true);
  CHECK((logs_read_in_an_hour(scale::large, 5000, 2h, is_refused) > 50) == is_refused);
}

TEST_CASE_METHOD(LargeFleet, "9,000 waiting jobs don't hide a mistyped label in a quiet repository") {
  play(15min);
  for (auto& [_, runner] : world.runners) runner->online = false;
  for (int n = 0; n < 900; ++n) {
    sim::Run& run = world.add_run(fmt::format("repo-{}", n % 300));
    for (int job = 0; job < 10; ++job) world.queue(run, sim::linux_labels);
    run_for(2s);
    if (n != 300) continue;
    while (sim::Job* job = fleet.take_over([](const sim::Job&) { return true; }))
      world.finish(*job, "failure", {sim::said::lost});
  }
  world.queue(world.add_run("repo-700"), {"gpuu"});
  CHECK(run_until(
            [&] {
              return std::ranges::count(monitor().incidents(), "gpuu",
                                        [](const auto* each) { return each->finding.key.subject; }) > 0;
            },
            1h) < 14min);
}

TEST_CASE_METHOD(Scenario, "of 150,000 queued jobs a sample is kept, and the rest are counted") {
  world.add_runner("metal-1");
  run_for(2min);
  for (int n = 0; n < 600; ++n) {
    sim::Run& run = world.add_run();
    for (int job = 0; job < 250; ++job) world.queue(run, gpu);
    run_for(1s);
  }
  CHECK(10min + time_to("queue_starved") <= queue_bound);
  run_for(30min);
  CHECK_CONTAINS(field(incident("queue_starved"), "summary"), "150000 jobs");
  std::size_t kept = 0;
  for (const auto& [_, run] : monitor().fleet().runs) kept += run.jobs.size();
  CHECK(kept < 15'000);
}

TEST_CASE_METHOD(Scenario, "catching up after a blackout is not announced as lateness") {
  add_repos(world, 1000);
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(10min);
  github.used = 4500;
  runner.busy = true;
  run_for(1min);
  runner.busy = false;
  run_for(90min);
  CHECK(events_of(hook) == Names{"firing", "resolved"});
  CHECK(field(resolved(*this, "monitor_blind"), "cause") == "rate_limited");
}

TEST_CASE_METHOD(Scenario, "a fleet too large for the limit of each minute is late, until it can't be read at all") {
  options.github.max_requests_per_minute = 30;
  add_repos(world, 1000);
  CHECK(time_to("monitor_late") < 12min);
  CHECK(field(incident("monitor_late"), "cause") == "too_large");
  CHECK_CONTAINS(field(incident("monitor_late"), "summary"), "A waiting job in acme now takes up to 2");
  run_for(5min);
  github.fail("/", {503});
  run_for(10min);
  CHECK(field(resolved(*this, "monitor_late"), "resolution") == "unwatched");
  CHECK(incidents("monitor_blind").size() == 1);
}

}  // namespace runnerwatch::test

#include <set>

#include "chaos/churn.h"
#include "chaos/tamper.h"
#include "loopback/system.h"
#include "scale/day.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

// PROPERTY_SEEDS=1000 tries more.
std::uint64_t seeds() {
  const char* asked = std::getenv("PROPERTY_SEEDS");
  return asked ? std::stoul(asked) : 12;
}

std::set<std::string> incidents_but_blindness(const Scenario& scenario) {
  std::set<std::string> open;
  for (const alert::Incident* incident : scenario.monitor().incidents()) {
    if (incident->finding.key.kind != "monitor_blind") open.insert(incident->id + " " + incident->finding.title);
  }
  return open;
}

}  // namespace

TEST_CASE("no incident opens or resolves on stale data") {
  const std::array<http::Response, 6> outages{{{503},
                                               {401},
                                               {404},
                                               {200, {}, "<html>Sign in to the network</html>"},
                                               {200, {}, R"({"total_count": 1, "runners": [{"id": 1, "na)"},
                                               {429, {{"Retry-After", "3600"}}}}};
  std::size_t held_open = 0;
  for (std::uint64_t seed = 0; seed < seeds(); ++seed) {
    CAPTURE(seed);
    Scenario scenario;
    chaos::Churn churn(scenario, seed);
    churn.run_for(30min + churn.below(90) * 1min);
    scenario.github.fail("/", outages.at(seed % outages.size()));
    // The last readings count until the next ones are due.
    churn.run_for(80s);
    const auto before = incidents_but_blindness(scenario);
    held_open += before.size();
    for (int minute = 0; minute < 55; ++minute) {
      churn.run_for(1min);
      REQUIRE(incidents_but_blindness(scenario) == before);
    }
    CHECK(scenario.incidents("monitor_blind").size() == 1);
  }
  CHECK(held_open > seeds());
}

TEST_CASE("every incident can end, and is heard from its beginning to its end") {
  std::set<std::string> kinds;
  for (std::uint64_t seed = 0; seed < seeds(); ++seed) {
    CAPTURE(seed);
    Scenario scenario;
    chaos::Churn churn(scenario, seed);
    churn.run_for(2h);
    scenario.github.fail("/", {503});
    churn.run_for(churn.below(20) * 1min);
    scenario.github.fault = {};
    churn.run_for(churn.below(60) * 1min);
    churn.mend();
    churn.run_for(90min);
    CHECK(scenario.get("/api/v1/incidents") == "{\"incidents\":[]}\n");

    std::set<std::string> open;
    for (const auto& message : scenario.hook.messages) {
      const std::string id = field(message.body.at("incident"), "id");
      kinds.insert(field(message.body.at("incident"), "kind"));
      CHECK(open.insert(id).second == (message.body.at("event") == "firing"));
      if (message.body.at("event") == "resolved") open.erase(id);
    }
    CHECK(open.empty());
  }
  CHECK(kinds.size() >= 8);
}

TEST_CASE("the budget is never passed") {
  for (std::uint64_t seed = 0; seed < seeds(); ++seed) {
    CAPTURE(seed);
    Scenario scenario;
    chaos::Churn churn(scenario, seed);
    const int limit = 100 + static_cast<int>(churn.below(500));
    const double budget = 0.2 + 0.1 * static_cast<double>(churn.below(9));
    const int per_minute = 3 + static_cast<int>(churn.below(30));
    scenario.github.hourly_limit = limit;
    scenario.github.sends_etags = churn.one_in(2);
    scenario.options.github.budget = budget;
    scenario.options.github.max_requests_per_minute = per_minute;
    scenario.latency = 20ms + churn.below(3000) * 1ms;
    churn.run_for(3h);

    std::vector<Time> all;
    std::vector<Time> charged;
    for (const auto& entry : scenario.github.log) {
      all.push_back(entry.at);
      if (entry.status != 304) charged.push_back(entry.at);
    }
    CHECK(scenario.github.count("", 403) + scenario.github.count("", 429) == 0);
    CHECK(std::cmp_less_equal(scale::most_within(all, 1min), per_minute));
    CHECK(std::cmp_less_equal(scale::most_within(charged, 1h), std::lround(limit * budget)));
    CHECK(charged.size() > 20);
  }
}

TEST_CASE("no well-formed reply stops the daemon, or spoils its state") {
  for (std::uint64_t seed = 0; seed < seeds(); ++seed) {
    CAPTURE(seed);
    const Folder folder;
    Scenario scenario;
    scenario.state_file = folder / "state.db";
    chaos::Churn churn(scenario, seed);
    chaos::tamper_with_replies(scenario, seed, 2);
    for (int life = 0; life < 2; ++life) {
      REQUIRE_NOTHROW(churn.run_for(30min));
      CHECK(metric(scenario.get("/metrics"), "state_up") == 1);
      CHECK(metric(scenario.get("/metrics"), "state_damaged") == 0);
      scenario.crash();
    }
  }
}

}  // namespace runnerwatch::test

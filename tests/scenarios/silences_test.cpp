#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

const std::string silences_route = "/api/v1/silences";

std::string silence(Scenario& scenario, const std::string& matchers) {
  const http::Response reply =
      scenario.ask("POST", silences_route, R"({"for": "2h", "reason": "new disk", )" + matchers + "}");
  INFO(reply.body);
  REQUIRE(reply.status == 201);
  return field(boost::json::parse(reply.body), "id");
}

}  // namespace

TEST_CASE_METHOD(Scenario, "a silence holds back what matches all its fields, until it ends") {
  const auto runners = add_runners(world, 3, gpu);
  run_for(1min);
  const auto [matchers, holds_back] = GENERATE(table<std::string, bool>({
      {R"("runner": "METAL-*")", true},
      {R"("runner": "metal-1")", false},
      {R"("pool": "gpu*", "kind": "heartbeat_lost", "scope": "Acme")", true},
      {R"("pool": "gpu*", "kind": "queue_starved")", false},
      {R"("scope": "other")", false},
  }));
  INFO(matchers);
  silence(*this, matchers);
  runners[0]->online = runners[1]->online = false;
  run_for(119min);
  CHECK(hook.messages.empty() == holds_back);
  CHECK(incident("heartbeat_lost").at("silenced") == holds_back);
  CHECK(metric(get("/metrics"), "incidents", {R"(silenced="true")"}).has_value() == holds_back);
  run_for(70s);
  CHECK(events_of(hook) == Names{"firing"});
  CHECK(get(silences_route) == "{\"silences\":[]}\n");
}

TEST_CASE_METHOD(Scenario, "two silences by runner share an incident, and a third runner breaks through") {
  const auto runners = add_runners(world, 3);
  run_for(1min);
  silence(*this, R"("runner": "metal-1")");
  silence(*this, R"("runner": "metal-2")");
  runners[0]->online = runners[1]->online = false;
  run_for(20min);
  CHECK(hook.messages.empty());
  runners[2]->online = false;
  run_for(7min);
  CHECK(events_of(hook) == Names{"firing"});
}

TEST_CASE_METHOD(Scenario, "an incident that was told and then silenced is told again, or closed") {
  const auto runners = add_runners(world, 3);
  run_for(1min);
  runners[0]->online = false;
  run_for(8min);
  const std::string id = silence(*this, fmt::format(R"("incident": "{}")", field(incident("heartbeat_lost"), "id")));
  SECTION("it grows") {
    runners[1]->online = false;
    run_for(30min);
    CHECK(hook.messages.size() == 1);
    CHECK(ask("DELETE", silences_route + "/" + id).status == 200);
    run_for(1s);
    CHECK(events_of(hook) == Names{"firing", "updated"});
    CHECK(ask("DELETE", silences_route + "/" + id).status == 404);
  }
  SECTION("it stays") {
    run_for(121min);
    CHECK(events_of(hook) == Names{"firing", "reminder"});
  }
  SECTION("it ends") {
    runners[0]->online = true;
    run_for(5min);
    CHECK(events_of(hook) == Names{"firing", "resolved"});
  }
}

TEST_CASE_METHOD(Scenario, "a bad silence is refused with its cause") {
  run_for(1s);
  const auto [body, cause] = GENERATE(table<std::string, std::string>({
      {"[", "not a JSON object"},
      {R"({"for": "2h", "reason": "x"})", "say what to silence"},
      {R"({"reason": "x", "pool": "a"})", "a silence needs"},
      {R"({"for": "2", "reason": "x", "pool": "a"})", "is not a length"},
      {R"({"for": "9999d", "reason": "x", "pool": "a"})", "is not a length"},
      {R"({"for": "2h", "reason": "x", "pool": ""})", "must be a text"},
      {R"({"for": "2h", "reason": "x", "pools": "a"})", "is not a field"},
      {R"({"for": "2h", "reason": "x", "kind": "fire"})", "is not a kind of incident"},
      {R"({"for": "2h", "reason": "x", "incident": "abc"})", "no incident abc is open"},
  }));
  CHECK_CONTAINS(ask("POST", silences_route, body).body, cause);
  CHECK(get(silences_route) == "{\"silences\":[]}\n");
}

TEST_CASE_METHOD(Scenario, "a silence takes back the messages that haven't been tried yet") {
  hook.fault = http::Response{503};
  for (const char* label : {"a", "b", "c"}) world.queue({label}, 1h);
  run_for(5min);
  silence(*this, R"("scope": "*")");
  hook.fault.reset();
  run_for(1h);
  CHECK(hook.messages.size() == 1);
  run_for(65min);
  CHECK(events_of(hook) == Names{"firing", "reminder", "firing", "firing"});
}

TEST_CASE_METHOD(Scenario, "the silence for one dead runner ends when its incident becomes worse") {
  const auto [size, min_online, more_dead] =
      GENERATE(table<int, std::size_t, int>({{5, 0, 2}, {2, 0, 1}, {12, 12, 2}, {2, 2, 1}}));
  CAPTURE(size, min_online);
  options.policy.pools = {{.name = "gpu", .labels = fleet::Labels({"gpu"}), .min_online = min_online}};
  const auto runners = add_runners(world, size, gpu);
  run_for(1min);
  runners[0]->online = false;
  run_for(8min);
  silence(*this, fmt::format(R"("incident": "{}")", field(incident("heartbeat_lost"), "id")));
  run_for(10min);
  REQUIRE(slack.messages.size() == 1);

  for (int n = 1; n <= more_dead; ++n) runners[n]->online = false;
  run_for(heartbeat_bound);
  REQUIRE(slack.messages.size() == 2);
  CHECK_CONTAINS(sim::as_read(slack.messages[1].body), fmt::format("{} runners have stopped", more_dead + 1));
  CHECK(get(silences_route) == "{\"silences\":[]}\n");
}

TEST_CASE_METHOD(Scenario, "a symptom is withheld only from a receiver that is told of its cause") {
  options.policy.pools = {{.name = "gpu", .labels = fleet::Labels({"gpu"}), .min_online = 2}};
  const auto runners = add_runners(world, 2, gpu);
  std::size_t to_slack = 0;
  SECTION("its route leaves the cause out") { options.receivers[1].route.kinds = {"pool_degraded"}; }
  SECTION("the cause is silenced") {
    run_for(1s);
    silence(*this, R"("kind": "heartbeat_lost")");
    to_slack = 1;
  }
  run_for(1min);
  runners[0]->online = false;
  run_for(20min);
  CHECK(hook.incidents("firing", "pool_degraded").size() == 1);
  CHECK(hook.messages.size() == 1);
  REQUIRE(slack.messages.size() == 1);
  CHECK(contains(sim::as_read(slack.messages[0].body), "too few runners") == (to_slack == 1));
}

}  // namespace runnerwatch::test

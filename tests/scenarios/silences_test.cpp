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
  // The runner that was left out joins the other.
  CHECK(events_of(hook) == (contains(matchers, "metal-1") ? Names{"firing", "updated"} : Names{"firing"}));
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
  const std::string flag = min_online > 0 ? "story" : "incident";
  const std::string id = field(incident("heartbeat_lost"), min_online > 0 ? "story" : "id");
  CHECK_CONTAINS(sim::as_read(slack.messages.at(0).body), fmt::format("--{} {} --for", flag, id));
  silence(*this, fmt::format(R"("{}": "{}")", flag, id));
  run_for(10min);
  REQUIRE(slack.messages.size() == 1);

  for (int n = 1; n <= more_dead; ++n) runners[n]->online = false;
  run_for(heartbeat_bound);
  REQUIRE(slack.messages.size() == 2);
  CHECK_CONTAINS(sim::as_read(slack.messages[1].body), fmt::format("{} runners have stopped", more_dead + 1));
  CHECK(get(silences_route) == "{\"silences\":[]}\n");
}

TEST_CASE_METHOD(Scenario, "a receiver that isn't told of the cause hears the symptom") {
  options.policy.pools = {{.name = "gpu", .labels = fleet::Labels({"gpu"}), .min_online = 2}};
  const auto runners = add_runners(world, 2, gpu);
  SECTION("its route leaves the cause out") { options.receivers[0].route.kinds = {"pool_degraded"}; }
  SECTION("the cause is silenced") {
    run_for(1s);
    silence(*this, R"("kind": "heartbeat_lost")");
  }
  run_for(1min);
  runners[0]->online = false;
  run_for(20min);
  CHECK(hook.incidents("firing", "pool_degraded").size() == 1);
  REQUIRE(slack.messages.size() == 1);
  CHECK_CONTAINS(sim::as_read(slack.messages[0].body), "Critical: too few runners");
  CHECK_LACKS(sim::as_read(slack.messages[0].body), "stopped answering");
}

TEST_CASE_METHOD(Scenario, "a symptom that comes after its cause was silenced is heard, unless the story was") {
  const auto runners = add_runners(world, 3, gpu);
  run_for(1min);
  for (sim::Runner* runner : runners) runner->online = false;
  run_for(8min);
  const std::string flag = GENERATE("incident", "story");
  silence(*this, fmt::format(R"("{}": "{}")", flag, field(incident("heartbeat_lost"), "id")));
  world.queue(gpu);
  run_for(30min);
  REQUIRE(slack.messages.size() == (flag == "story" ? 1 : 2));
  CHECK(contains(sim::as_read(slack.messages.back().body), "1 job has waited") == (flag == "incident"));
}

TEST_CASE_METHOD(Scenario, "a silence for later holds from its start for its length") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  const std::string from = GENERATE("3h", "2026-03-02T12:01:00Z", "2026-03-02 12:01 UTC", "2026-03-02T17:31+05:30");
  silence(*this, fmt::format(R"("runner": "metal-*", "from": "{}")", from));
  CHECK_CONTAINS(get(silences_route), R"("starts_at":"2026-03-02T12:01:00Z","ends_at":"2026-03-02T14:01:00Z")");
  runner.online = false;
  run_for(2h + 59min);
  CHECK(metric(get("/metrics"), "silences") == 0);
  CHECK(incident("heartbeat_lost").at("silenced") == false);
  run_for(2min);
  CHECK(metric(get("/metrics"), "silences") == 1);
  CHECK(incident("heartbeat_lost").at("silenced") == true);
  run_for(2h);
  CHECK(incident("heartbeat_lost").at("silenced") == false);
}

TEST_CASE_METHOD(Scenario, "a start that is unclear, impossible or over is refused") {
  run_for(1min);
  const std::string from =
      GENERATE("tomorrow", "2026-03-03 10:00", "2026-04-31T10:00Z", "2026-03-01T10:00Z", "400d", "-1h");
  CAPTURE(from);
  CHECK(ask("POST", silences_route, fmt::format(R"({{"for": "2h", "reason": "x", "scope": "*", "from": "{}"}})", from))
            .status == 400);
}

TEST_CASE_METHOD(Scenario, "a silence whose scope or pool matches nothing is taken with a warning") {
  add_runners(world, 1, gpu);
  run_for(1min);
  const auto [matchers, warning] = GENERATE(table<std::string, std::string>({
      {R"("scope": "Acme", "pool": "gpu*")", ""},
      {R"("scope": "github.com")", ""},
      {R"("scope": "acne")", R"(the scope "acne" matches nothing that is watched: acme)"},
      {R"("pool": "gpu")", R"(the pool "gpu" matches nothing that is watched; the nearest is gpu,self-hosted)"},
  }));
  const http::Response reply = ask("POST", silences_route, R"({"for": "2h", "reason": "x", )" + matchers + "}");
  CHECK(reply.status == 201);
  CHECK(join(list(boost::json::parse(reply.body), "warnings"), "") == warning);
}

TEST_CASE_METHOD(Scenario, "a silenced runner is not named in another's alert, and a mistyped one is pointed out") {
  const auto runners = add_runners(world, 4);
  run_for(2min);
  CHECK(ask("POST", "/api/v1/silences", R"({"runner": "metal-1", "for": "2h 30m", "reason": "kernel"})").status == 201);
  CHECK_CONTAINS(ask("POST", "/api/v1/silences", R"({"runner": "metl-3", "for": "2h", "reason": "x"})").body,
                 "the nearest is metal-3");
  runners[0]->online = false;
  run_for(GENERATE(0min, 10min));
  runners[1]->online = false;
  const Time died = world.now;
  run_for(10min);
  CHECK(parse_iso_time(field(incident("heartbeat_lost"), "since")) >= died - 1s);
  CHECK_CONTAINS(transcript_of(slack).at(0), "metal-2");
  CHECK_LACKS(transcript_of(slack).at(0), "metal-1");
  runners[1]->online = true;
  runners[0]->online = GENERATE(true, false);
  run_for(10min);
  CHECK(slack.messages.size() == 2);
  CHECK_CONTAINS(transcript_of(slack).back(), "metal-2 is online");
  run_for(150min);
  CHECK(slack.messages.size() == (runners[0]->online ? 2 : 3));
  if (!runners[0]->online) CHECK_CONTAINS(transcript_of(slack).back(), "metal-1");
}

TEST_CASE_METHOD(Scenario, "a pool that is still short of a silenced runner stops naming the one that came back") {
  options.policy.pools = {{.name = "gpu", .labels = fleet::Labels(gpu), .min_online = 4}};
  const auto runners = add_runners(world, 4, gpu);
  run_for(2min);
  CHECK(ask("POST", "/api/v1/silences",
            fmt::format(R"({{"runner": "{}", "for": "9h", "reason": "kernel"}})", runners[0]->name))
            .status == 201);
  set_online({runners[0], runners[1]}, false);
  run_for(10min);
  CHECK(incident("pool_degraded").at("runners") == boost::json::array{runners[1]->name});
  runners[1]->online = true;
  run_for(10min);
  CHECK(incident("pool_degraded").at("runners") == boost::json::array{runners[0]->name});
  CHECK(incident("pool_degraded").at("silenced") == true);
}

TEST_CASE_METHOD(Scenario, "no recovery is told while a runner that was announced, and then silenced, is still dead") {
  const auto runners = add_runners(world, 4);
  run_for(2min);
  set_online({runners[0], runners[1]}, false);
  run_for(10min);
  CHECK(ask("POST", "/api/v1/silences", R"({"runner": "metal-1", "for": "9h", "reason": "disk"})").status == 201);
  run_for(1min);
  runners[1]->online = true;
  run_for(10min);
  CHECK(slack.messages.size() == 1);
  runners[0]->online = true;
  run_for(10min);
  REQUIRE(slack.messages.size() == 2);
  CHECK_CONTAINS(headers_of(slack).back(), "Recovered");
}

}  // namespace runnerwatch::test

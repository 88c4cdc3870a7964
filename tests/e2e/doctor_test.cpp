#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "doctor shows what is covered, and sends nothing unless it is asked to") {
  act([&] {
    github.token_expiration = "2099-01-01 00:00:00 UTC";
    world.finish(world.start(world.queue({"gpu"}), world.add_runner("dgx-1", {"gpu"})));
    world.repo("other");
  });
  const auto outcome = cli({"doctor"});
  CHECK(outcome.code == 0);
  for (const char* part : {"1 runner", "2 repositories", "2099-01-01", "in a busy hour", "can see all that it needs"})
    CHECK_CONTAINS(outcome.out, part);
  const auto scope = boost::json::parse(cli({"doctor", "--json"}).out).at("scopes").at(0);
  CHECK(scope.at("checks").as_array().size() == 8);
  for (const auto& check : scope.at("checks").as_array()) CHECK(field(check, "result") == "ok");
  CHECK(act([&] { return slack.attempts.empty(); }));
}

TEST_CASE_METHOD(Rig, "doctor names each missing permission, and what goes unseen without it") {
  using Row = std::tuple<std::string, int, std::string, std::string>;
  const auto [path, code, grant, unseen] = GENERATE(
      Row{"/orgs/acme/actions/runners", 1, "Self-hosted runners: read", "heartbeat loss"},
      Row{"/actions/runs", 1, "Actions: read", "starved queues"}, Row{"/jobs", 1, "Actions: read", "starved queues"},
      Row{"/orgs/acme/repos", 1, "Metadata: read", "every job"},
      Row{"/annotations", 0, "Checks: read", "why jobs were cancelled"},
      Row{"/runner-groups", 0, "Self-hosted runners: read", "that a group denies"},
      Row{"/app/actions/runners", 0, "Administration: read", "runners that are registered to one repository"});
  act([&, &refused = path] {
    world.queue({"gpu"});
    github.fail(refused, sim::error_reply(403, "Resource not accessible"));
  });
  const auto outcome = cli({"doctor"});
  CHECK(outcome.code == code);
  CHECK_CONTAINS(outcome.out, grant);
  CHECK_CONTAINS(outcome.out, "Unseen without it: " + unseen);
  CHECK(contains(outcome.out, "in a busy hour") == (code == 0));
}

TEST_CASE_METHOD(Rig, "doctor asks for the permission for larger runners only where there can be some") {
  act([&] { github.fail("/hosted-runners", sim::error_reply(403, "Resource not accessible")); });
  CHECK_CONTAINS(cli({"doctor"}).out, "manage_runners:org");
  act([&] {
    github.fault = {};
    world.larger_runners.clear();
  });
  const std::string shown = cli({"doctor"}).out;
  CHECK_CONTAINS(shown, "ok       larger runners        this server or plan has none");
  CHECK_LACKS(shown, "manage_runners");
}

TEST_CASE_METHOD(Rig, "doctor admits to a sample, and warns of a scope with no runner") {
  act([&] {
    for (int n = 0; n < 201; ++n) world.repo(fmt::format("repo-{}", n));
  });
  const auto outcome = cli({"doctor"});
  CHECK(outcome.code == 0);
  for (const char* part : {"read in 101 of 202 repositories", "warning  no runners", "can work, with"})
    CHECK_CONTAINS(outcome.out, part);
}

TEST_CASE_METHOD(Rig, "doctor says when the budget kept it from trying") {
  act([&] { github.used = *github.hourly_limit - 900; });
  const auto outcome = cli({"doctor"});
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.out, "only 899 requests of this hour are left");
}

TEST_CASE_METHOD(Rig, "doctor --send-test messages each receiver, ends its own page, and fails if one refuses") {
  folder.write("key", sim::routing_key);
  more_config = fmt::format(R"(alerts:
  receivers:
    - {{name: team, slack: {{webhook_url: "{}"}}}}
    - {{name: oncall, min_severity: critical, pagerduty: {{routing_key_file: key, url: "{}"}}}}
    - {{name: fix, exec: {{command: [tee, "{}"]}}}}
)",
                            slack_url, pager_url, folder / "event");
  CHECK(cli({"doctor", "--send-test"}).code == 0);
  CHECK(field(boost::json::parse(read_file(folder / "event")).at("incident"), "kind") == "test");
  act([&] {
    REQUIRE(slack.messages.size() == 1);
    CHECK_CONTAINS(sim::as_read(slack.messages[0].body), "This is a test");
    REQUIRE(pager.messages.size() == 2);
    CHECK(field(pager.messages[1].body, "event_action") == "resolve");
    slack.fault = http::Response{404, {}, "no_service"};
  });
  const auto refused = cli({"doctor", "--send-test"});
  CHECK(refused.code == 1);
  CHECK_CONTAINS(refused.out, "404");
  CHECK_LACKS(refused.out, "sl4cksecret");
}

TEST_CASE_METHOD(Rig, "status says when it can't see only because the first reading is under way") {
  act([&] {
    for (int n = 0; n < 200; ++n) world.repo(fmt::format("repo-{}", n));
  });
  more_config = "github: {max_requests_per_minute: 60}\n";
  start("/healthz");
  const auto status = [&] { return Process({program, "status", "--listen", address}, environment).wait().out; };
  CHECK(eventually([&] { return contains(status(), "The first reading of the jobs of acme is not over."); }));
  stop();
}

TEST_CASE_METHOD(Rig, "status gives no all-clear while a repository is refused") {
  act([&] {
    world.repo("secret");
    github.fail("/secret/", sim::error_reply(403, "No"));
  });
  start();
  const std::string shown = Process({program, "status", "--listen", address}, environment).wait().out;
  CHECK(shown.starts_with("No incident, but a part of the fleet can't be read."));
  CHECK_LACKS(shown, "No job is waiting");
  stop();
}

TEST_CASE_METHOD(Rig, "status doesn't show a fault that is no longer seen as a live one") {
  sim::Runner& runner = *act([&] { return &world.add_runner("metal-9"); });
  more_config = "alerts: {resolve_after: 1h}\n";
  start();
  const auto status = [&] { return Process({program, "status", "--listen", address}, environment).wait().out; };
  act([&] { runner.online = false; });
  REQUIRE(eventually([&] { return contains(status(), "Next step"); }));
  act([&] { runner.online = true; });
  CHECK(eventually([&] { return status().starts_with("Recovering from 1 incident."); }));
  CHECK_LACKS(status(), "Next step");
  stop();
}

TEST_CASE_METHOD(Rig, "status reaches a daemon whose configuration has been spoilt") {
  start();
  const std::string file = folder.write("runnerwatch.yaml", "bogus: [");
  daemon->signal(SIGHUP);
  const auto status = [&] {
    return Process({program, "status", "--config", file, "--listen", address}, environment).wait();
  };
  CHECK(eventually([&] { return contains(status().out, "The last reload was refused"); }));
  CHECK_CONTAINS(status().err, "going on without the configuration");
  const auto unaddressed = Process({program, "status", "--config", file}).wait();
  CHECK(unaddressed.code == 78);
  CHECK_CONTAINS(unaddressed.err, "pass its --listen");
  stop();
}

TEST_CASE_METHOD(Rig, "status and report ask the daemon, and say how to start one") {
  const auto ask = [&](const char* word) { return Process({program, word, "--listen", address}, environment).wait(); };
  for (const char* word : {"status", "report"}) {
    CHECK(ask(word).code == 69);
    CHECK_CONTAINS(ask(word).err, "systemctl start runnerwatch");
  }
  act([&] { world.queue({"ro\x1b[2Jcm"}, 1h); });
  start();
  REQUIRE(await([&] { return !slack.messages.empty(); }));
  for (const char* word : {"status", "report"}) {
    CHECK_CONTAINS(ask(word).out, "queue_starved");
    CHECK_LACKS(ask(word).out, "\x1b");
  }
  act([&] { github.fail("/", {503}); });
  CHECK(eventually([&] { return ask("status").out.starts_with("Can't see the whole fleet"); }));
  stop();
}

}  // namespace runnerwatch::test

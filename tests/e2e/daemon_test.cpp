#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE("the demo plays its faults and a recovery") {
  const auto demo = Process({std::string(BUILD_DIR) + "/runnerwatch-demo", "1"}).wait();
  INFO(demo.err);
  CHECK(demo.code == 0);
  for (const char* part :
       {"/metrics", "1 runner has stopped answering", "its only runner is offline", "4 runners are on 2.317.0",
        "Recovered", "its autoscaled pool has no runner online", "out of service", "re-run"}) {
    CHECK_CONTAINS(demo.out, part);
  }
}

TEST_CASE_METHOD(Rig, "a webhook gets signed events, and a failed delivery again") {
  folder.write("key", "s3cret\n");
  more_config = fmt::format(
      "alerts: {{group_wait: 0s, receivers: [{{name: bot, webhook: {{url: '{}', secret_file: key}}}}]}}", hook_url);
  act([&] {
    world.add_runner("metal-1").version = "2.317.0";
    hook.fault = http::Response{503};
  });
  start();
  REQUIRE(await([&] { return !hook.attempts.empty(); }));
  act([&] { hook.fault.reset(); });
  REQUIRE(await([&] { return !hook.messages.empty(); }));
  stop();
  act([&] {
    CHECK(hook.attempts.front().request.body == hook.attempts.back().request.body);
    CHECK(http::header(hook.attempts.back().request.headers, "X-Runnerwatch-Signature-256").starts_with("sha256="));
    CHECK(slack.attempts.empty());
  });
}

TEST_CASE_METHOD(Rig, "reads are logged with their reasons only under --debug") {
  const bool debug = GENERATE(true, false);
  act([&] { world.queue({"gpu"}); });
  daemon.emplace(command(debug ? Names{"run", "--debug"} : Names{"run"}), environment);
  REQUIRE(await([&] { return github.count("/jobs") > 0; }));
  const std::string log = stop().err;
  CHECK((log.find("/orgs/acme/actions/runners: a runner may have gone offline") != std::string::npos) == debug);
  CHECK_LACKS(log, ": \n");
  CHECK_LACKS(log, sim::token);
}

TEST_CASE("promtool finds nothing wrong with the golden metrics page") {
  const std::string page = read_file(SOURCE_DIR "/tests/scenarios/metrics.golden");
  REQUIRE_FALSE(page.empty());
  const auto lint = Process({"promtool", "check", "metrics"}, {}, page).wait();
  INFO(lint.out << lint.err);
  CHECK(lint.code == 0);
}

TEST_CASE_METHOD(Rig, "a version is read from a log on another origin, which gets no token") {
  act([&] {
    world.lists_versions = false;
    sim::Runner& runner = world.add_runner("metal-1");
    runner.version = "2.317.0";
    world.finish(world.start(world.queue({"self-hosted"}), runner));
  });
  CHECK_CONTAINS(cli({"check"}).out, "1 runner is on 2.317.0");
  CHECK(act([&] { return http::header(github.log_store_requests.at(0).headers, "Authorization").empty(); }));
}

TEST_CASE_METHOD(Rig, "the routes answer as documented") {
  start();
  const std::string url = "http://" + address;
  CHECK(std::filesystem::is_directory(folder / "home/.local/state/runnerwatch"));
  CHECK(get("/api/v1/incidents") == "{\"incidents\":[]}\n");
  CHECK(http::header(fetch({.url = url + "/metrics?x=1"}).headers, "Content-Encoding") == "gzip");
  CHECK_CONTAINS(get("/metrics"), "\nprocess_resident_memory_bytes ");
  CHECK(fetch({.url = url + "/nothing"}).status == 404);
  CHECK(fetch({"POST", url + "/metrics"}).status == 405);
  CHECK(get("/healthz") == "ok\n");
  stop();
}

TEST_CASE_METHOD(Rig, "a refused token or an unreachable host is named in the log and in Slack") {
  std::string cause = "GitHub refused the token with 401 (Bad credentials)";
  SECTION("token") {
    act([&] { github.accepted_token = "another"; });
  }
  SECTION("host") {
    api_url = "http://" + free_address();
    cause = "Connection refused";
  }
  start("/healthz");
  REQUIRE(await([&] { return !slack.messages.empty(); }));
  CHECK_CONTAINS(act([&] { return sim::as_read(slack.messages[0].body); }), cause);
  CHECK(fetch({.url = "http://" + address + "/readyz"}).status == 503);
  CHECK_CONTAINS(stop().err, cause);
}

}  // namespace runnerwatch::test

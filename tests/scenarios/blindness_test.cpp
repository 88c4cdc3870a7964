#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

const http::Response outage{503, {}, "<html>Unicorn!</html>"};

}  // namespace

TEST_CASE_METHOD(Scenario, "while GitHub can't be read, nothing dies and nothing recovers") {
  const auto runners = add_runners(world, 2);
  run_for(1min);
  runners[0]->online = false;
  sim::Job& job = world.queue(gpu);
  run_for(15min);
  REQUIRE(hook.messages.size() == 2);

  github.fail("/", outage);
  runners[0]->online = true;
  runners[1]->online = false;
  world.finish(job, "cancelled");
  CHECK(time_to("monitor_blind") <= 5min + 40s);
  run_for(2h);
  CHECK(hook.messages.size() == 3);
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{"metal-1"});
  CHECK(field(incident("monitor_blind"), "cause") == "server_error");
  CHECK(metric(get("/metrics"), "source_up") == 0);

  github.fault = nullptr;
  run_for(15min);
  CHECK(field(resolved(*this, "monitor_blind"), "resolution") == "recovered");
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{"metal-2"});
  CHECK(incidents("queue_starved").empty());
}

TEST_CASE_METHOD(Scenario, "time spent blind is no evidence that a runner stayed offline") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  runner.online = false;
  run_for(1min);
  github.fail("/", outage);
  run_for(1h);
  github.fault = nullptr;
  run_until([&] { return metric(get("/metrics"), "source_up", {R"(source="runners")"}) == 1; }, 1h);
  const Duration delay = time_to("heartbeat_lost");
  CHECK(delay >= 3min);
  CHECK(delay <= 5min);
}

TEST_CASE_METHOD(Scenario, "a short outage is silent") {
  world.add_runner("metal-1");
  run_for(1min);
  github.fail("/", outage);
  run_for(3min);
  github.fault = nullptr;
  run_for(20min);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "a refused token is blindness at once, and is not sent over and over") {
  add_repos(world, 200);
  run_for(5min);
  github.accepted_token = "another";
  CHECK(time_to("monitor_blind") <= 36s);
  CHECK(field(incident("monitor_blind"), "cause") == "unauthorized");
  run_for(10min);
  CHECK(github.count("", 401) <= 35);
}

TEST_CASE_METHOD(Scenario, "losing only the runners, the runs or the jobs is blindness too") {
  const std::string part = GENERATE("/actions/runners", "/actions/runs", "/jobs");
  const int status = GENERATE(403, 500);
  CAPTURE(part, status);
  world.start(world.queue(gpu), world.add_runner("dgx-1", gpu));
  run_for(1min);
  github.fail(part, sim::error_reply(status, "No"));
  CHECK(time_to("monitor_blind") <= 8min);
  github.fault = nullptr;
  run_for(10min);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Scenario, "a repository that is refused is named, and blinds nothing else") {
  world.repo("secret");
  github.fail("/acme/secret/", sim::error_reply(403, "Resource not accessible"));
  run_for(1h);
  CHECK(status_of("/readyz") == 200);
  CHECK(hook.messages.empty());
  CHECK_CONTAINS(get("/api/v1/status"), R"("name":"acme/secret")");
  CHECK(github.count("/acme/secret/actions/runs") <= 4);
}

TEST_CASE_METHOD(Scenario, "one broken repository or finished run is no blindness") {
  world.repo("broken");
  run_for(1min);
  SECTION("a repository") { github.fail("/acme/broken/", outage); }
  SECTION("a run") {
    world.finish(world.start(world.queue({"ubuntu-latest"}), world.hosted_runner()));
    github.fail("/jobs", outage);
  }
  CHECK(run_until([&] { return metric(get("/metrics"), "source_up", {R"(source="jobs")"}) == 0; }, 20min) == 20min);
  CHECK(hook.messages.empty());
  CHECK_CONTAINS(get("/api/v1/status"), "GitHub answered 503");
}

TEST_CASE_METHOD(Scenario, "a repository's runners that can't be read are a gap, and blindness unless it refuses") {
  options.policy.repo_rules["acme"].own_runners = true;
  const bool has_runner = GENERATE(false, true);
  const int code = GENERATE(403, 500);
  if (has_runner) world.add_runner("own-1").owner = "acme/app";
  run_for(2min);
  github.fail("/app/actions/runners", sim::error_reply(code, "No"));
  run_for(20min);
  CHECK(metric(get("/metrics"), "source_gaps", {R"(source="runners")"}) == (has_runner ? 1 : 0));
  CHECK(hook.incidents("firing", "monitor_blind").size() == (has_runner && code == 500 ? 1 : 0));
}

TEST_CASE_METHOD(Scenario, "a token that sees no repository is blind") {
  world.repos.clear();
  run_for(6min);
  CHECK_CONTAINS(field(incident("monitor_blind"), "summary"), "can see no repository");
}

TEST_CASE_METHOD(Scenario, "it isn't ready until runners and jobs have been read") {
  github.fail(GENERATE("/actions/runners", "/orgs/acme/repos", "/actions/runs"), outage);
  run_for(2min);
  CHECK(status_of("/readyz") == 503);
  CHECK(status_of("/healthz") == 200);
  github.fault = nullptr;
  run_for(5min);
  CHECK(status_of("/readyz") == 200);
}

TEST_CASE_METHOD(Scenario, "a watched repository uses whichever runner lists it may read") {
  options.policy.orgs = {};
  options.policy.repos = {"acme/app"};
  world.add_runner("shared-1", gpu).busy = true;
  world.queue(gpu);
  std::string cause = "all_busy";
  SECTION("both") {}
  SECTION("only its organisation's") { github.fail("/acme/app/actions/runners", sim::error_reply(403, "No")); }
  SECTION("only its own") {
    github.fail("/orgs/", sim::error_reply(403, "No"));
    cause = "unknown";
  }
  SECTION("its owner has none") {
    github.fail("/orgs/", sim::error_reply(404, "Not Found"));
    cause = "no_matching_runner";
  }
  run_for(queue_bound);
  CHECK(status_of("/readyz") == 200);
  CHECK(incidents().size() == 1);
  CHECK(field(incident("queue_starved"), "scope") == "acme/app");
  CHECK(field(incident("queue_starved"), "cause") == cause);
}

TEST_CASE_METHOD(Scenario, "no incident ends while the outcomes of its jobs can't be read") {
  if (GENERATE(false, true)) {
    options.policy.orgs = {};
    options.policy.repos = {"acme/app"};
  }
  world.add_pod("k8s");
  run_for(1min);
  const auto lose_a_pod = [&] {
    world.finish(world.start(world.queue({"k8s"}), world.add_pod("k8s")), "failure", {sim::said::lost});
  };
  lose_a_pod();
  run_for(5min);
  const std::string unread = GENERATE("/jobs", "/annotations", "/runs");
  github.fail(unread, {500});
  for (int n = 0; n < 12; ++n) {
    lose_a_pod();
    run_for(5min);
  }
  INFO(unread);
  CHECK(hook.incidents("resolved", "heartbeat_lost").empty());
  github.fault = {};
  run_for(1h);
  CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == "window_passed");
}

TEST_CASE_METHOD(Scenario, "a starved queue doesn't end as cancelled while its completed run can't be read") {
  sim::Job& job = world.queue(gpu);
  run_for(15min);
  github.fail("/jobs", {500});
  world.finish(world.start(job, world.add_runner("dgx-1", gpu)));
  run_for(20min);
  CHECK(hook.incidents("resolved", "queue_starved").empty());
  github.fault = {};
  run_for(10min);
  CHECK(field(resolved(*this, "queue_starved"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "job lists that fail for run after run are blindness, though each run has completed") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  github.fail("/jobs", {500});
  const int runs = GENERATE(1, 3);
  for (int n = 0; n < runs; ++n) world.finish(world.start(world.queue({"linux"}), runner));
  run_for(10min);
  CHECK(incidents("monitor_blind").size() == (runs > 1 ? 1 : 0));
  github.fault = {};
  run_for(10min);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Scenario, "one repository that fails doesn't keep the daemon unready") {
  add_repos(world, 4);
  github.fail("/repo-2/", {500});
  run_for(1min);
  CHECK(status_of("/readyz") == 200);
  CHECK_CONTAINS(get("/api/v1/status"), "acme/repo-2");
}

TEST_CASE_METHOD(Stored, "a repository that fails by itself for an hour is a warning, until it is read again") {
  add_repos(world, 4);
  run_for(1min);
  github.fail("/repo-2/", {500});
  run_for(55min);
  CHECK(slack.messages.empty());
  run_for(15min);
  CHECK(field(incident("monitor_blind"), "severity") == "warning");
  CHECK_CONTAINS(transcript_of(slack).at(0), "acme/repo-2");
  crash();
  run_for(20min);
  CHECK(slack.messages.size() == 1);
  github.fault = nullptr;
  run_for(15min);
  CHECK(field(resolved(*this, "monitor_blind"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "the headline isn't good while any failing read could hide a fault") {
  sim::Runner& runner = world.add_runner("metal-1");
  std::string source;
  SECTION("versions") {
    source = "versions";
    github.fault = [](const sim::Target& target) {
      const bool names_a_version = contains(target.path, "/downloads") || contains(target.path, "/releases/");
      return names_a_version ? std::optional(http::Response{500}) : std::nullopt;
    };
  }
  SECTION("cut-offs") {
    source = "versions";
    if (GENERATE(false, true)) options.policy.detect.latest_version = fleet::parse_version(runner.version);
    github.fail("/deprecations/", {500});
  }
  SECTION("annotations") {
    source = "annotations";
    run_for(2min);
    github.fail("/annotations", {500});
    world.finish(world.start(world.queue(sim::linux_labels), runner), "failure", {sim::said::lost});
  }
  run_for(10min);
  CHECK_CONTAINS(get("/api/v1/status"), R"("tone":"warning")");
  CHECK_CONTAINS(get("/api/v1/status"), "Can't read the " + source + " of acme: GitHub answered 500");
  github.fault = nullptr;
  run_for(2h);
  CHECK_CONTAINS(get("/api/v1/status"), R"("tone":"good")");
}

TEST_CASE_METHOD(Stored, "a failing read is one of runnerwatch's problems until an incident says the same") {
  const auto problems = [&] { return serialize(boost::json::parse(get("/api/v1/status")).at("problems")); };
  world.add_runner("metal-1");
  run_for(2min);
  github.fail("", {500});
  run_for(1min);
  REQUIRE(incidents().empty());
  CHECK_CONTAINS(problems(), "Can't read the runners of acme: GitHub answered 500");
  REQUIRE(time_to("monitor_blind") < 1h);
  CHECK(problems() == "[]");

  crash();
  run_for(1min);
  REQUIRE(incidents().size() == 1);
  CHECK(problems() == "[]");
}

TEST_CASE_METHOD(Scenario, "annotations that are refused, or that no job needs any more, leave the headline good") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(2min);
  github.fail("/annotations", sim::error_reply(GENERATE(403, 500), "No"));
  world.finish(world.start(world.queue(sim::linux_labels), runner), "failure");
  run_for(8h);
  CHECK(metric(get("/metrics"), "source_up", {R"(source="annotations")"}) == 0);
  CHECK_CONTAINS(get("/api/v1/status"), R"("tone":"good")");
}

}  // namespace runnerwatch::test

#include <fstream>

#include "base/text.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

const std::string full_disk = "tar: s3cret.bin: Cannot write: No space left on device";

struct Failures : Stored {
  Failures() {
    world.add_runner("lists-its-version", gpu);
    world.repo("web");
    run_for(1min);
  }

  sim::Job& fail(std::vector<std::string> output, Duration age = {}) {
    world.now -= age;
    sim::Job& job = world.start(world.queue({"cpu4"}), world.add_pod("cpu4"));
    job.output = std::move(output);
    world.finish(job, "failure", {sim::said::exit_1});
    world.now += age;
    return job;
  }

  http::Response explanation(const sim::Job& job) {
    const std::string path = fmt::format("/api/v1/explain?url=github.com/acme/app/runs/{}", job.id);
    for (; ask("GET", path).ask_again; run_for(250ms)) {
    }
    return ask("GET", path);
  }
  boost::json::value explained(const sim::Job& job) {
    return boost::json::parse(explanation(job).body).at("jobs").at(0);
  }

  bool counts(std::string_view cause, int count) const {
    return contains(get("/metrics"), fmt::format(R"(job_failures_total{{scope="acme",pool="cpu4",cause="{}"}} {}{})",
                                                 cause, count, '\n'));
  }
};

}  // namespace

TEST_CASE_METHOD(Failures, "a log's end decides, is read by range without the token, and is kept nowhere") {
  world.serves_step_logs = GENERATE(false, true);
  sim::Job& job = fail({full_disk});
  const std::size_t clean_up = job.lines_of_clean_up = GENERATE(20, 3000, 30'000);
  run_for(3min);
  const bool is_in_reach = world.serves_step_logs || clean_up < 30'000;
  CHECK(counts(is_in_reach ? "disk_full" : "job_failed", 1));
  CHECK(field(explained(job), "confidence") == (is_in_reach ? "high" : "low"));
  REQUIRE_FALSE(github.log_store_requests.empty());
  std::size_t bytes = 0;
  for (const http::Request& request : github.log_store_requests) {
    CHECK(http::header(request.headers, "Authorization").empty());
    const auto range = split(http::header(request.headers, "Range").substr(6), '-');
    bytes += std::stoul(range.at(1)) - std::stoul(range.at(0));
  }
  CHECK(bytes <= std::size_t{clean_up == 20 ? 64U : 512U} * 1024);
  std::string all = explanation(job).body + get("/api/v1/status") + get("/api/v1/history/jobs");
  for (const char* suffix : {"", "-wal"}) {
    std::ifstream file(state_file.string() + suffix);
    all.append(std::istreambuf_iterator<char>(file), {});
  }
  CHECK_CONTAINS(all, "wants_log");
  CHECK_LACKS(all, "s3cret");
}

TEST_CASE_METHOD(Failures, "a log that is refused lowers the confidence, and blinds nothing") {
  const int status = GENERATE(403, 404, 500);
  github.fail("/logs", sim::error_reply(status, "No"));
  const sim::Job& job = fail({full_disk});
  run_for(10min);
  CHECK(counts("job_failed", 1));
  CHECK(field(explained(job), "confidence") == "low");
  CHECK(github.count("/logs") == (status == 404 ? 2 : 1));
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Failures, "a server without steps' logs is asked for one only once") {
  world.serves_step_logs = false;
  for (int n = 0; n < 3; ++n) {
    fail({full_disk});
    run_for(3min);
  }
  CHECK(counts("disk_full", 3));
  CHECK(github.count("/steps/1/logs") == 1);
}

TEST_CASE_METHOD(Failures, "a job that runs out of time in the runner's hook is the fleet's") {
  sim::Job& job = world.start(world.queue({"cpu4"}), world.add_pod("cpu4"));
  job.last_step = "Set up runner";
  world.finish(job, "cancelled", {"The job has exceeded the maximum execution time of 6h0m0s"});
  run_for(3min);
  CHECK(field(explained(job), "step") == "Set up runner");
  CHECK(field(explained(job), "cause") == "hook_failed");
}

TEST_CASE_METHOD(Failures, "without annotations, the step and the log still tell") {
  github.fail("/annotations", sim::error_reply(403, "No"));
  fail({full_disk});
  fail({"AssertionError"});
  fail({}).annotations = {sim::said::shutdown};
  fail({}).last_step = "Set up runner";
  fail({"compiling"}).annotations = {};
  run_for(5min);
  for (const char* cause : {"disk_full", "job_failed", "runner_shutdown", "hook_failed", "unknown"})
    CHECK(counts(cause, 1));
}

TEST_CASE_METHOD(Failures, "a few logs speak for a mass of like failures, unless they differ") {
  const bool differ = GENERATE(false, true);
  for (int n = 0; n < 100; ++n) fail({differ && n % 2 == 0 ? "AssertionError" : "toomanyrequests: slow down"});
  run_for(10min);
  CHECK(github.count("/logs") == (differ ? 15 : 5));
  CHECK(counts("rate_limit", 100) == !differ);
}

TEST_CASE_METHOD(Failures, "one repository's logs don't speak for another's") {
  for (int n = 0; n < 8; ++n) fail({"toomanyrequests: slow down"});
  run_for(2min);
  world.finish(world.start(world.queue(world.add_run("web"), {"cpu4"}), world.add_pod("cpu4")), "failure",
               {sim::said::exit_1});
  run_for(3min);
  CHECK(counts("rate_limit", 8));
  CHECK(counts("job_failed", 1));
}

TEST_CASE_METHOD(Failures, "one runner's logs don't speak for another's machine") {
  for (int n = 0; n < 6; ++n) fail({full_disk});
  run_for(2min);
  fail({"a.c:3:1: error: expected ';' before '}' token"});
  run_for(2min);
  CHECK(counts("disk_full", 6));
  CHECK(counts("job_failed", 1));
}

TEST_CASE_METHOD(Failures, "where the logs that were read show full disks, the change isn't blamed for the rest") {
  for (int n = 0; n < 40; ++n) fail({full_disk});
  run_for(10min);
  CHECK(counts("disk_full", 15));
  CHECK(counts("unknown", 25));
  CHECK(boost::json::parse(get("/api/v1/report")).at("totals").at("unjudged_jobs") == 25);
  CHECK(boost::json::parse(get("/api/v1/lost-jobs?since=1d")).at("unjudged_jobs") == 25);
}

TEST_CASE_METHOD(Failures, "a pull request isn't blamed for what fails on its base branch in the same way") {
  const std::string error = "FAILED tests/test_sum.py::test_carry - AssertionError";
  const auto [on_main, event, cause, confidence] =
      GENERATE_COPY(table<std::string, std::string, std::string, std::string>(
          {{error, "pull_request", "fails_on_base", "high"},
           {"a.c:3:1: error: expected ';' before '}' token", "pull_request", "job_failed", "high"},
           {error, "push", "job_failed", "high"}}));
  fail({on_main}).name = "test";
  run_for(3min);
  if (GENERATE(false, true)) crash();
  sim::Job& job = fail({error});
  job.name = "test";
  job.run->event = event;
  job.run->branch = "a-change";
  run_for(3min);
  CHECK(field(explained(job), "cause") == cause);
  CHECK(field(explained(job), "confidence") == confidence);
}

TEST_CASE_METHOD(Failures, "a pull request that adds a failing test to its base's is to blame") {
  const std::string error = "FAILED tests/test_sum.py::test_carry - AssertionError";
  fail({error}).name = "test";
  run_for(3min);
  sim::Job& job = fail({"FAILED tests/test_mul.py::test_sign - AssertionError", error});
  job.name = "test";
  job.run->event = "pull_request";
  run_for(3min);
  CHECK(field(explained(job), "blame") == "job");
}

TEST_CASE_METHOD(Failures, "a flaky job's failure is no sure verdict") {
  const bool is_flaky = GENERATE(false, true);
  for (int n = 0; n < 9; ++n) {
    sim::Job& job = is_flaky && n % 3 == 1 ? fail({"AssertionError"})
                                           : world.finish(world.start(world.queue({"cpu4"}), world.add_pod("cpu4")));
    job.name = "test";
    run_for(2min);
  }
  sim::Job& job = fail({"AssertionError"});
  job.name = "test";
  run_for(2min);
  CHECK(field(explained(job), "confidence") == (is_flaky ? "low" : "high"));
}

TEST_CASE_METHOD(Failures, "the operator's causes come first, reach the history, and leave with their rule") {
  options.policy.causes = {{"licence_server", "FLEXlm error -15", judge::Blame::infrastructure}};
  reload();
  fail({"flexlm ERROR -15", full_disk});
  run_for(3min);
  CHECK(counts("licence_server", 1));
  const auto stored = boost::json::parse(get("/api/v1/history/jobs")).at("rows").at(0);
  CHECK(field(stored, "cause") == "licence_server");
  CHECK(field(stored, "blame") == "infrastructure");
  options.policy.causes.clear();
  reload();
  run_for(1min);
  CHECK_LACKS(get("/metrics"), "licence_server");
}

TEST_CASE_METHOD(Failures, "an operator's name for a lost runner doesn't hide the loss") {
  options.policy.causes = {{"spot", "lost communication", judge::Blame::none}};
  reload();
  for (int n = 0; n < 5; ++n) fail({}).annotations = {sim::said::lost};
  run_for(3min);
  CHECK(counts("spot", 5));
  CHECK(incidents("heartbeat_lost").size() == 1);
}

TEST_CASE_METHOD(Failures, "a pass in another attempt lifts the blame, also in the history") {
  const sim::Job& job = fail({});
  run_for(3min);
  world.rerun(*job.run);
  world.finish(world.start(world.queue(*job.run, {"cpu4"}), world.add_pod("cpu4"))).name = job.name;
  run_for(3min);
  CHECK(field(explained(job), "blame") == "unknown");
  CHECK_CONTAINS(get("/api/v1/history/jobs"), "passed_on_rerun");
}

TEST_CASE_METHOD(Failures, "the daemon explains what it knows for free, and the rest with what watching leaves") {
  const sim::Job& recent = fail({full_disk});
  run_for(3min);
  const std::size_t sent = github.log.size();
  CHECK(field(explained(recent), "cause") == "disk_full");
  CHECK(github.log.size() == sent);

  // Another tool has spent most of the hour.
  const int used = github.used = 3400;
  run_for(1min);
  std::map<int, int> statuses;
  for (int n = 0; n < 100; ++n) {
    const sim::Job& old = fail({full_disk}, one_day);
    const http::Response reply = explanation(old);
    ++statuses[reply.status];
    if (n == 0) CHECK_CONTAINS(reply.body, "disk_full");
  }
  CHECK(statuses[200] >= 50);
  CHECK(statuses[200] + statuses[429] == 100);
  CHECK(github.used - used < 600);
  CHECK(field(explained(recent), "cause") == "disk_full");
  CHECK(counts("disk_full", 1));
  CHECK(ask("GET", "/api/v1/explain?url=nonsense").status == 400);
}

TEST_CASE_METHOD(Failures, "a job that runner_failing has named stays cleared after a restart") {
  const auto runners = add_runners(world, 2);
  const sim::Job* first = nullptr;
  for (int n = 0; n < 12; ++n) {
    sim::Job& job = world.start(world.queue({"self-hosted"}), *runners[n / 6]);
    job.name = fmt::format("kind {}", n % 6);
    run_for(n == 7 ? 40min : 1min);
    world.finish(job, n < 6 ? "success" : "failure", {sim::said::exit_1});
    if (n == 6) first = &job;
  }
  time_to("runner_failing");
  run_for(2h);
  crash();
  run_for(5min);
  CHECK(events_of(hook) == Names{"firing"});
  CHECK(field(explained(*first), "cause") == "runner_failing");
  CHECK_LACKS(get("/api/v1/history/jobs"), "job_failed");
}

}  // namespace runnerwatch::test

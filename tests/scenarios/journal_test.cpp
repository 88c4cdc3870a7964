#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include "scenarios/asked.h"

namespace runnerwatch::test {
namespace {

struct Logging : Scenario {
  Logging() {
    spdlog::default_logger()->sinks() = {std::make_shared<spdlog::sinks::ostream_sink_st>(log)};
    spdlog::set_level(spdlog::level::info);
  }
  ~Logging() { spdlog::default_logger()->sinks().clear(); }

  std::ostringstream log;
};

}  // namespace

TEST_CASE_METHOD(Logging, "the log says when reads fall behind, and when they are on time again") {
  options.github.max_requests_per_minute = 20;
  add_repos(world, 200);
  run_for(1h);
  CHECK_CONTAINS(log.str(), "each waiting job is now found up to");
  CHECK_LACKS(log.str(), "is found within");

  options.github.max_requests_per_minute = 600;
  reload();
  run_for(1h);
  CHECK_CONTAINS(log.str(), "each waiting job is found within");
}

TEST_CASE_METHOD(Logging, "under a revoked token the log neither blames the rate limit nor calls reads timely") {
  add_repos(world, 1);
  add_runners(world, 3);
  run_for(20min);
  github.fail("", sim::error_reply(401, "Bad credentials"));
  run_for(1h);
  CHECK_CONTAINS(log.str(), "can't read the runners of acme");
  CHECK_LACKS(log.str(), "held back by the rate limit");
  CHECK_LACKS(log.str(), "is found within");
}

TEST_CASE_METHOD(Logging, "after an outage the log names only the repositories that go on failing") {
  add_repos(world, 60);
  run_for(20min);
  github.fail("", {500});
  run_for(1h);
  log.str("");
  github.fail("/repo-7/", {500});
  run_for(1h);
  CHECK_CONTAINS(log.str(), "reading the jobs of acme again");
  CHECK_CONTAINS(log.str(), "skipping the jobs of acme/repo-7 ");
  CHECK_LACKS(log.str(), "skipping the jobs of acme/repo-1");
}

TEST_CASE_METHOD(Logging, "the log names no repository for an error from an outage of jobs that is over") {
  add_repos(world, 10);
  // The jobs of waiting runs are read at different times, and so are tried again at different times.
  for (int n = 1; n < 10; ++n) {
    world.queue(world.add_run("repo-" + std::to_string(n)), sim::linux_labels);
    run_for(100s);
  }
  github.fail("/actions/runs", {500});
  run_for(1h + GENERATE(range(0, 5)) * 1min);
  REQUIRE(contains(log.str(), "can't read the jobs of acme"));
  log.str("");
  github.fault = nullptr;
  run_for(1h);
  CHECK_CONTAINS(log.str(), "reading the jobs of acme again");
  CHECK_LACKS(log.str(), "skipping the jobs");
}

}  // namespace runnerwatch::test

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

TEST_CASE_METHOD(Logging, "the log calls late reads timely again only when they are, not when they fail") {
  options.github.max_requests_per_minute = 20;
  add_repos(world, 200);
  add_runners(world, 3);
  run_for(1h);
  CHECK_CONTAINS(log.str(), "each waiting job is now found up to");

  github.fail("", sim::error_reply(401, "Bad credentials"));
  run_for(1h);
  CHECK_CONTAINS(log.str(), "can't read the runners of acme");
  CHECK_LACKS(log.str(), "is found within");

  github.fault = nullptr;
  options.github.max_requests_per_minute = 600;
  reload();
  run_for(1h);
  CHECK_CONTAINS(log.str(), "each waiting job is found within");
}

}  // namespace runnerwatch::test

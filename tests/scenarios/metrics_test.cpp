#include <cstdlib>
#include <fstream>
#include <regex>
#include <sstream>

#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

// Labels that begin with the same word, or with a number, would be taken for one pool's.
std::string in_letters(int number) {
  std::string letters = std::to_string(number);
  for (char& digit : letters) digit = static_cast<char>(digit - '0' + 'q');
  return letters;
}

// The first 220 runners have more labels than can have series.
void check_series_under_churn(int runners, Duration forget_after) {
  Scenario scenario;
  sim::World& world = scenario.world;
  scenario.options.policy.detect.forget_after = forget_after;
  const auto lines = [&] { return std::ranges::count(scenario.get("/metrics"), '\n'); };
  std::ptrdiff_t most_lines = 0;
  for (int n = 0; n < runners; ++n) {
    const sim::Labels labels{in_letters(n) + "-churn"};
    sim::Runner& runner = world.add_runner(fmt::format("ec2-{}", n), labels);
    runner.ephemeral = true;
    sim::Job& job = world.start(world.queue(labels), runner);
    scenario.run_for(40s);
    world.finish(job);
    if (n == 220) most_lines = lines();
  }
  scenario.run_for(5min);
  CHECK(metric(scenario.get("/metrics"), "jobs_completed_total") == runners);
  CHECK_CONTAINS(scenario.get("/metrics"), R"(pool="other")");
  CHECK(lines() <= most_lines + 5);
  scenario.run_for(std::min<Duration>(forget_after, one_day) + 1h);
  CHECK_LACKS(scenario.get("/metrics"), "-churn");
}

}  // namespace

// The page is a public interface. To accept an addition, run this test with UPDATE_GOLDEN=1.
TEST_CASE_METHOD(Scenario, "the metrics page is as the golden file has it") {
  sim::Runner& runner = world.add_runner("dgx-1", gpu);
  runner.version = "2.317.0";
  world.cutoffs["2.317.0"] = world.now + 10 * one_day;
  run_for(1min);
  sim::Job& job = world.queue(gpu);
  run_for(20s);
  world.start(job, runner);
  run_for(100s);
  world.finish(job, "failure", {sim::said::exit_1});
  world.start(world.queue({"cpu4"}), world.add_pod("cpu4"));
  world.queue({"rocm"}, 1h);
  run_for(5min);

  // These follow from the polling schedule and the release, which are free to change.
  const std::regex unpinned(
      R"(((?:requests_total|remaining|last_success_timestamp_seconds|oldest_wait_seconds)\{.*\}) .*)");
  std::string page = std::regex_replace(get("/metrics"), unpinned, "$1 1");
  page = std::regex_replace(page, std::regex(R"(build_info\{.*\})"), R"(build_info{version="0.0.0"})");
  const char* path = SOURCE_DIR "/tests/scenarios/metrics.golden";
  if (std::getenv("UPDATE_GOLDEN")) std::ofstream(path) << page;
  std::ostringstream golden;
  golden << std::ifstream(path).rdbuf();
  CHECK(page == golden.str());
}

TEST_CASE("series stay bounded while runners and labels churn, and idle ones expire") {
  check_series_under_churn(250, 3h);
}

TEST_CASE("series stay bounded through ten hours of churn, and idle ones expire after a day", "[.long]") {
  check_series_under_churn(900, fleet::Policy().detect.forget_after);
}

TEST_CASE_METHOD(Scenario, "series stay bounded however many pools and label sets there are") {
  sim::Run& run = world.add_run();
  for (int n = 0; n < 300; ++n) {
    world.add_runner(fmt::format("metal-{}", n), {fmt::format("pool-{}", n)});
    world.queue(run, {fmt::format("wanted-{}", n)});
  }
  run_for(1min);
  const std::string page = get("/metrics");
  CHECK(metric(page, "runners") == 300);
  CHECK(metric(page, "runners", {R"(pool="other")"}) == 100);
  CHECK(metric(page, "queue_jobs") == 300);
  CHECK(metric(page, "queue_jobs", {R"(runs_on="other")"}) == 100);
}

}  // namespace runnerwatch::test

#include "text/sizing.h"

#include "sizing/advice.h"
#include "support/catch.h"

namespace runnerwatch::sizing {
namespace {

const Time first_day = *parse_iso_time("2026-03-02T00:00:00Z");

// Every three hours for five days, jobs of 20 minutes come together, and `size` runners take them.
void add_pushes(Load& load, std::uint32_t queue, std::uint32_t pool, int jobs, int size) {
  for (int push = 0; push < 40; ++push) {
    for (int n = 0; n < jobs; ++n) load.jobs.push_back({first_day + push * 3h, n / size * 20min, 20min, queue, pool});
  }
}

Load one_pool(int runners_now, int jobs, int runners_then) {
  Load load{{{.title = "gpu", .labels = "gpu", .runners = runners_now}}, {{0}}};
  add_pushes(load, 0, 0, jobs, runners_then);
  return load;
}

}  // namespace

TEST_CASE("sizing starts from the pool's size now") {
  const Advice shrunk = advise(one_pool(2, 4, 8)).at(0);
  CHECK(shrunk.runners == Sizes{4});
  CHECK_CONTAINS(text::in_words(shrunk), "2 more than its 2");
  CHECK_CONTAINS(text::in_words(advise(one_pool(8, 4, 8)).at(0)), "4 fewer than its 8");
  CHECK(text::in_words(advise(one_pool(4, 4, 2)).at(0)) == "keep its 4 runners");
}

TEST_CASE("pools that share a queue are sized together, and others apart") {
  Load load{{{.title = "big", .labels = "big", .runners = 1},
             {.title = "small", .labels = "small", .runners = 2},
             {.title = "mac", .runners = 1}},
            {{0}, {0, 1}, {2}}};
  add_pushes(load, 0, 0, 3, 1);
  add_pushes(load, 1, 1, 2, 2);
  const auto advice = advise(load);
  REQUIRE(advice.size() == 2);
  CHECK(advice.front().places == Places{0, 1});
  CHECK(advice.front().runners == Sizes{3, 2});
  CHECK(text::details_of(advice.front()).back() == "Add 2 runners with the labels big.");
}

TEST_CASE("a wait for the end of off hours asks for no more runners") {
  Load load = one_pool(3, 3, 3);
  for (int push = 0; push < 40; ++push)
    load.pools.front().off_hours.emplace_back(first_day + push * 3h - 1h, first_day + push * 3h + 1h);
  for (Job& job : load.jobs) job.wait += 1h;
  CHECK(text::in_words(advise(load).at(0)) == "keep its 3 runners");
}

TEST_CASE("where sizing has no advice, it says why") {
  const auto reason = [](const Load& load) {
    const Advice advice = advise(load).at(0);
    CHECK(advice.runners.empty());
    return text::in_words(advice);
  };
  CHECK_CONTAINS(reason(one_pool(2, 2, 2)), "it takes 100 jobs");
  CHECK_CONTAINS(reason(one_pool(0, 4, 4)), "it has no runner now");
  Load load = one_pool(4, 4, 4);
  load.pools.front().is_autoscaled = true;
  CHECK_CONTAINS(reason(load), "an autoscaler sets its size");
  load.pools.front().is_autoscaled = false;
  for (Job& job : load.jobs) job.wait += 1h;
  CHECK_CONTAINS(reason(load), "its size doesn't explain its waits");
}

}  // namespace runnerwatch::sizing

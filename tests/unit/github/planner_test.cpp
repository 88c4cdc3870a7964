#include "github/schedule/planner.h"

#include "github/schedule/budget.h"
#include "support/catch.h"

namespace runnerwatch::github {
namespace {

constexpr Time start{1000h};
const Read runs_read{.endpoint = Endpoint::runs, .id = 1};
const Read jobs_read{.endpoint = Endpoint::jobs, .id = 2};

void send_one(Budget& budget, std::int64_t limit, std::int64_t remaining, Time now) {
  budget.on_send(now);
  budget.on_result(Priority::deadline,
                   http::Response{200,
                                  {{"X-RateLimit-Limit", std::to_string(limit)},
                                   {"X-RateLimit-Remaining", std::to_string(remaining)},
                                   {"X-RateLimit-Reset", std::to_string(1001 * 3600)}}},
                   {}, now, now);
}

}  // namespace

TEST_CASE("the read nearest its deadline goes first, and only once at a time") {
  Planner planner(30s, false);
  planner.plan(runs_read, {.due = {start + 9min, "late"}, .spare = {start, "if there is room"}});
  planner.plan(jobs_read, {.due = {start + 1min, "soon"}});
  CHECK(planner.take(Priority::deadline, start + 1h).read == jobs_read);
  const Planner::Taken taken = planner.take(Priority::spare, start + 1h);
  CHECK(taken.read == runs_read);
  CHECK(std::string(taken.why) == "if there is room");
  CHECK(planner.next_turn(Priority::deadline) == never);
}

TEST_CASE("a read of less worth gives way until it is far later") {
  Planner planner(30s, false);
  const auto [worth, late_by, goes_first] = GENERATE(table<Leeway, Duration, bool>({{Leeway::ordinary, 20min, false},
                                                                                    {Leeway::ordinary, 30min, true},
                                                                                    {Leeway::most, 6h, false},
                                                                                    {Leeway::most, 7h, true}}));
  planner.plan(runs_read, {.due = {start - late_by}, .leeway = worth});
  planner.plan(jobs_read, {.due = {start - 1min}, .leeway = Leeway::least});
  CHECK((planner.take(Priority::deadline, start).read == runs_read) == goes_first);
}

TEST_CASE("a failed read waits one interval, doubling up to ten") {
  Planner planner(30s, false);
  std::vector<Duration> waits;
  for (int failure = 0; failure < 6; ++failure) {
    planner.plan(runs_read, {.due = {start}});
    planner.take(Priority::deadline, start + 1h);
    planner.finish(runs_read, {}, ReadResult::failed, start);
    waits.push_back(planner.next_turn(Priority::deadline) - start);
  }
  CHECK(waits == std::vector<Duration>{30s, 1min, 2min, 4min, 5min, 5min});
  planner.end_back_offs();
  CHECK(planner.next_turn(Priority::deadline) == start);
}

TEST_CASE("a read that is no longer planned is dropped") {
  Planner planner(30s, false);
  planner.plan(runs_read, {.due = {start}});
  planner.begin_round(start);
  planner.plan(jobs_read, {.due = {start + 1s}});
  planner.end_round();
  CHECK(planner.next_turn(Priority::deadline) == start + 1s);
}

TEST_CASE("as the budget runs down, spare reads stop first and runners last") {
  Budget budget({}, true);
  std::map<Priority, int> stopped_at;
  for (int used = 1; used <= 4000 && stopped_at.size() < 3; ++used) {
    const Time now = start + used * 110ms;
    send_one(budget, 5000, 5000 - used, now);
    for (const Priority priority : {Priority::runners, Priority::deadline, Priority::spare}) {
      if (budget.affordable_at(priority, now) > now) stopped_at.try_emplace(priority, used);
    }
  }
  CHECK(stopped_at.at(Priority::spare) < stopped_at.at(Priority::deadline));
  CHECK(stopped_at.at(Priority::deadline) < stopped_at.at(Priority::runners));
}

TEST_CASE("a limit that changes within its hour is taken at once") {
  Budget budget({}, true);
  const std::int64_t changed = GENERATE(1000, 50'000);
  send_one(budget, 5000, 4990, start);
  send_one(budget, changed, changed - 10, start);
  CHECK(budget.hourly_limit() == changed);
  CHECK(budget.remaining() == changed - 10);
  CHECK(budget.affordable_at(Priority::spare, start) == start);
}

}  // namespace runnerwatch::github

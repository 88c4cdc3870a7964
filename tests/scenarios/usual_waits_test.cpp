#include "scenarios/stored.h"
#include "text/headlines.h"

namespace runnerwatch::test {
namespace {

// Two machines. On each day, a push of 24 jobs of 10 minutes makes the last wait for 110.
struct Crowded : Stored {
  Crowded() { between_saves = 1h; }

  void push(int jobs) {
    sim::Run& run = world.add_run();
    for (int n = 0; n < jobs; ++n) waiting.push_back(&world.queue(run, most_pods > 0 ? sim::Labels{"gpu"} : gpu));
    for (sim::Job* job : run.jobs) job->name = "train";
  }

  void work_for(Duration length, bool is_watched = true) {
    for (Duration played{}; played < length; played += 30s) {
      for (auto& [runner, job] : running) {
        if (job && runner->online && !hangs && world.now >= *job->started + 10min)
          world.finish(*std::exchange(job, nullptr));
      }
      while (world.runners.size() < std::min(most_pods, waiting.size() + world.runners.size())) {
        sim::Runner& pod = world.add_pod("gpu");
        running[&pod] = &world.start(*waiting.front(), pod);
        waiting.pop_front();
      }
      for (auto& [_, runner] : world.runners) {
        if (waiting.empty() || runner->busy || !runner->online || is_halted) continue;
        running[runner] = &world.start(*waiting.front(), *runner);
        waiting.pop_front();
      }
      is_watched ? run_for(30s) : void(world.now += 30s);
    }
  }

  // The daemon then starts, and fills them in.
  void have_days(const std::vector<int>& pushes) {
    world.now -= std::ssize(pushes) * one_day;
    for (const int jobs : pushes) {
      push(jobs);
      work_for(one_day, false);
    }
    run_for(20min);
  }

  Duration work_until_told() {
    const Time from = world.now;
    while (hook.incidents("firing", "queue_starved").empty() && world.now < from + 12h) work_for(30s);
    return world.now - from;
  }

  const std::vector<int> a_week{24, 24, 24, 2, 2, 24, 24};
  std::vector<sim::Runner*> machines = add_runners(world, 2, gpu);
  std::deque<sim::Job*> waiting;
  std::map<sim::Runner*, sim::Job*> running;
  std::size_t most_pods = 0;  // Of a scale set that takes the machines' place.
  bool hangs = false;
  bool is_halted = false;
};

}  // namespace

TEST_CASE_METHOD(Crowded, "usual congestion is info from the first day, and what to buy is told once") {
  have_days(a_week);
  if (GENERATE(false, true)) {
    crash();
    if (GENERATE(false, true)) change("DELETE FROM usual_waits; DELETE FROM usual_loads; DELETE FROM usual_demand");
  }
  push(24);
  work_for(1h);
  CHECK(field(incident("queue_starved"), "severity") == "info");
  CHECK(field(incident("queue_starved"), "cause") == "all_busy");
  work_for(3h);
  CHECK(incidents("queue_starved").empty());
  CHECK(boost::json::parse(get("/api/v1/report")).at("pools").at(0).at("incidents") == 1);
  REQUIRE(slack.messages.size() == 1);
  CHECK(field(incident("pool_undersized"), "severity") == "warning");
  CHECK_CONTAINS(transcript_of(slack).front(), "more than its 2, the 95th percentile falls from 1h 50m");
  CHECK_CONTAINS(transcript_of(slack).front(), "with the labels gpu,self-hosted");
}

TEST_CASE_METHOD(Crowded, "the summary says what to buy, also where the report has too many jobs to size a pool") {
  have_days(a_week);
  boost::json::object made = boost::json::parse(get("/api/v1/report")).as_object();
  made.at("pools").at(0).at("sizing").at("to_add") = nullptr;
  CHECK_CONTAINS(text::headlines(made).back(), "more than its 2, the 95th percentile falls from 1h 50m");
}

TEST_CASE_METHOD(Crowded, "pool_undersized ends when the runners have come, and never while they can't be read") {
  have_days(a_week);
  add_runners(world, 22, gpu);
  github.fail("/actions/runners", {503});
  run_for(2h);
  CHECK(incidents("pool_undersized").size() == 1);
  github.fault = {};
  run_for(2h);
  CHECK(field(resolved(*this, "pool_undersized"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Crowded, "while the runners can't be listed, only an unusual wait is a warning") {
  have_days(a_week);
  push(60);
  work_for(GENERATE(5min, 30min));
  github.fail("/actions/runners", {502});
  const Time pushed = waiting.back()->created;
  work_until_told();
  CHECK(incidents("monitor_blind").size() == 1);
  CHECK(field(incident("queue_starved"), "cause") == "unknown");
  CHECK(world.now - pushed >= 2 * 110min + 5min);
  CHECK(world.now - pushed <= 2 * 110min + 7min);
}

TEST_CASE_METHOD(Crowded, "one bad day makes nothing usual") {
  have_days({4, 4, 4, 48, 4, 4, 4});
  CHECK(incidents("pool_undersized").empty());
  push(24);
  CHECK(work_until_told() <= 27min);
}

TEST_CASE_METHOD(Crowded, "a full queue is a warning at twice its usual wait, or at busy_wait") {
  const bool is_set = GENERATE(false, true);
  if (is_set) options.policy.detect.busy_wait = 1h;
  have_days(a_week);
  push(60);
  const Duration limit = is_set ? 60min : 2 * 110min + 5min;
  const Duration delay = work_until_told();
  CHECK(delay >= limit);
  CHECK(delay <= limit + 2min);
  CHECK(field(incident("queue_starved"), "severity") == "warning");
}

TEST_CASE_METHOD(Crowded, "a stall in the busiest hour is told as fast as at any other") {
  have_days(a_week);
  push(24);
  work_for(1h);
  const std::string cause = GENERATE("not_dispatching", "all_offline", "all_busy");
  is_halted = cause == "not_dispatching";
  hangs = cause == "all_busy";
  set_online(machines, cause != "all_offline");
  CHECK(work_until_told() <= (cause == "all_busy" ? 8min : heartbeat_bound));
  CHECK(field(incident("queue_starved"), "cause") == cause);
  CHECK_LACKS(field(incident("queue_starved"), "advice"), "Add runners");
}

TEST_CASE_METHOD(Crowded, "an autoscaler at its usual limit is full, and one far below it has stalled") {
  for (const sim::Runner* machine : machines) world.remove(*machine);
  most_pods = 8;
  have_days({96, 96, 96, 96, 96});
  most_pods = GENERATE(8, 3);
  push(96);
  work_for(queue_bound + 2min);
  CHECK(field(incident("queue_starved"), "severity") == (most_pods == 8 ? "info" : "critical"));
  work_for(90min);
  CHECK(hook.incidents("resolved", "queue_starved").empty());
  CHECK_CONTAINS(field(incident("queue_starved"), "summary"),
                 most_pods == 8 ? "all 8 runners are busy" : "runs only 3 jobs at once, where 8 are usual");
}

TEST_CASE_METHOD(Crowded, "a stall doesn't become usual when its runners go offline") {
  have_days(a_week);
  is_halted = true;
  push(2);
  work_until_told();
  set_online(machines, false);
  work_for(10min);
  CHECK(hook.incidents("resolved", "queue_starved").empty());
  CHECK(field(incident("queue_starved"), "cause") == "all_offline");
}

TEST_CASE_METHOD(Crowded, "past legs that took turns beside spare runners ask for no more of them") {
  const bool has_spares = GENERATE(false, true);
  world.now -= 6 * one_day;
  for (int day = 0; day < 6; ++day) {
    push(24);
    for (sim::Job* leg : waiting) leg->name = fmt::format("deploy ({})", leg->id % 24);
    work_for(one_day, false);
  }
  if (has_spares) add_runners(world, 2, gpu);
  run_for(20min);
  CHECK(incidents("pool_undersized").size() == (has_spares ? 0 : 1));
}

TEST_CASE_METHOD(Crowded, "a long outage is a reminder a day, and doesn't end pool_undersized", "[.long]") {
  have_days(a_week);
  set_online(machines, false);
  for (int day = 0; day < 6; ++day) {
    if (day == 2) slack.messages.clear();
    push(24);
    work_for(12h);
    for (sim::Job* job : std::exchange(waiting, {})) world.finish(*job, "cancelled");
    work_for(12h);
  }
  INFO(join(transcript_of(slack), "\n\n"));
  CHECK(slack.messages.size() <= 4);
  CHECK(hook.incidents("resolved", "pool_undersized").empty());
}

TEST_CASE_METHOD(Crowded, "the waits of an outage don't become usual") {
  world.now -= 7 * one_day;
  for (int day = 0; day < 7; ++day) {
    push(6);
    is_halted = day >= 2;
    work_for(20h, false);
    is_halted = false;
    work_for(4h, false);
  }
  run_for(20min);
  push(24);
  CHECK(work_until_told() <= 47min);
}

TEST_CASE_METHOD(Crowded, "an overloaded afternoon is one alert, though its waits come and go") {
  run_for(1min);
  for (int wave = 0; wave < 6; ++wave) {
    push(6);
    work_for(35min);
  }
  work_for(1h);
  CHECK(slack.messages.size() == 2);
  CHECK(field(resolved(*this, "queue_starved"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Crowded, "a runner that is listed as idle in a job that hasn't been read is not idle") {
  have_days(a_week);
  push(24);
  work_for(39min);
  waiting.push_front(&world.queue(gpu));
  work_for(2min);
  machines[0]->listed_busy = machines[1]->listed_busy = false;
  work_for(8min);
  CHECK(hook.incidents("firing", "queue_starved").empty());
}

TEST_CASE_METHOD(Crowded, "a runner that takes a minute between two jobs is not idle") {
  world.remove(*machines[1]);
  run_for(1min);
  push(8);
  for (int job = 0; job < 7; ++job) {
    work_for(9min);
    is_halted = true;
    work_for(150s);
    is_halted = false;
  }
  for (const auto& message : hook.messages) CHECK(field(message.body.at("incident"), "severity") == "warning");
  CHECK(events_of(hook) == Names{"firing"});
}

}  // namespace runnerwatch::test

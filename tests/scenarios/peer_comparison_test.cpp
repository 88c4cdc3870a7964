#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

// Three runners, which each do one job of a change of its own in every round.
struct Workshop : Stored {
  Workshop() { add_repos(world, 3); }

  void round(const std::function<void(int runner, sim::Job& job)>& spoil = [](int, sim::Job&) {}) {
    for (int n = 0; n < 3; ++n) {
      const int kind = (rounds + n) % 3;
      world.now -= lengths.at(n);
      sim::Job& job =
          world.start(world.queue(world.add_run(fmt::format("repo-{}", kind)), {"self-hosted"}), *runners[n]);
      job.name = "test";
      world.now += lengths.at(n);
      job.run->created = world.now;
      spoil(n, job);
      if (!job.completed) world.finish(job);
    }
    ++rounds;
    is_watched ? run_for(20min) : void(world.now += 20min);
  }

  void rounds_of(int count, std::array<Duration, 3> these) {
    lengths = these;
    for (int n = 0; n < count; ++n) round();
  }

  boost::json::value health_of(const std::string& runner) const {
    return boost::json::parse(get("/api/v1/runners?name=" + runner)).at("runners").at(0).at("health");
  }

  std::vector<sim::Runner*> runners = add_runners(world, 3);
  std::array<Duration, 3> lengths{5min, 5min, 5min};
  int rounds = 0;
  bool is_watched = true;
};

}  // namespace

TEST_CASE_METHOD(Workshop, "a runner that becomes slow is told once, shows in its health, and ends at its usual pace") {
  rounds_of(12, {5min, 5min, 5min});
  rounds_of(7, {15min, 5min, 5min});
  CHECK_CONTAINS(list(incident("runner_slow"), "evidence").front(),
                 "metal-1 took about 3.0 times as long as its peers for 7 of 7 jobs");
  const auto health = health_of("metal-1");
  CHECK(field(health, "state") == "slow");
  CHECK(health.at("by_job").at(0).at("peer_seconds") == 300);
  CHECK(health.at("pace") == 2.4);
  CHECK(field(health_of("metal-2"), "state") == "usual");
  CHECK_CONTAINS(get("/metrics"), R"(runner="metal-1"} 2.4)");
  crash();
  rounds_of(4, {5min, 5min, 5min});
  CHECK(events_of(hook) == Names{"firing", "resolved"});
  CHECK(field(resolved(*this, "runner_slow"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Workshop, "a second runner that becomes slow is news") {
  rounds_of(24, {5min, 5min, 5min});
  rounds_of(6, {15min, 5min, 5min});
  for (int n = 0; n < 12; ++n) {
    round([&](int runner, sim::Job& job) {
      if (runner == 1) job.created = *job.started -= 40min;
    });
  }
  CHECK_CONTAINS(transcript_of(slack).back(), "Another runner stands out.");
}

TEST_CASE_METHOD(Workshop, "a runner that was always slow is no news, unless it runs out of time") {
  rounds_of(12, {15min, 5min, 5min});
  CHECK(hook.messages.empty());
  for (int n = 0; n < 6; ++n) {
    round([&](int runner, sim::Job& job) {
      if (runner == 0) world.finish(job, "cancelled", {"The job has exceeded the maximum execution time of 15m0s"});
    });
  }
  CHECK_CONTAINS(list(incident("runner_slow"), "evidence").front(),
                 "metal-1 ran out of time in 6 of 6 jobs; its peers 0 of");
  CHECK(boost::json::parse(get("/api/v1/lost-jobs?since=1d")).at("jobs").as_array().size() == 6);
}

TEST_CASE_METHOD(Workshop, "a pool whose jobs all become slower is told, and no runner is") {
  rounds_of(12, {5min, 5min, 5min});
  rounds_of(6, {7min, 7min, 7min});
  CHECK_CONTAINS(list(incident("pool_slow"), "evidence").front(),
                 "18 of its last 18 jobs took about 1.4 times as long");
  const auto health =
      boost::json::parse(get("/api/v1/pool?scope=acme&name=" + field(incident("pool_slow"), "pool"))).at("health");
  CHECK(health.at("by_job").at(0).at("seconds") == 420);
  CHECK(health.at("by_job").at(0).at("earlier_seconds") == 300);
  rounds_of(3, {5min, 5min, 5min});
  CHECK(events_of(hook) == Names{"firing", "resolved"});
  CHECK(field(resolved(*this, "pool_slow"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Workshop, "a runner that fails before the first start is found once the week is filled in") {
  is_watched = false;
  rounds_of(6, lengths);
  for (int n = 0; n < 8; ++n) {
    round([&](int runner, sim::Job& job) {
      if (runner == 0) world.finish(job, "failure", {sim::said::exit_1});
    });
  }
  world.now += 5h;
  run_for(30min);
  is_watched = true;
  round([&](int runner, sim::Job& job) {
    if (runner == 0) world.finish(job, "failure", {sim::said::exit_1}).output = {"AssertionError"};
  });
  CHECK(list(incident("runner_failing"), "runners") == Names{"metal-1"});
  CHECK(health_of("metal-1").at("failed") == 9);
  CHECK(boost::json::parse(get("/api/v1/lost-jobs?since=1d")).at("jobs").as_array().size() == 9);
}

TEST_CASE_METHOD(Workshop, "a full disk says nothing of the runner's earlier failures") {
  for (const char* words : {"AssertionError", "No space left on device"}) {
    round([&](int runner, sim::Job& job) {
      if (runner == 0) world.finish(job, "failure", {sim::said::exit_1}).output = {words};
    });
  }
  CHECK(incident("runner_failing").at("jobs").as_array().size() == 1);
  CHECK(boost::json::parse(get("/api/v1/lost-jobs?since=1d")).at("jobs").as_array().size() == 1);
}

}  // namespace runnerwatch::test

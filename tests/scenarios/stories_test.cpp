#include "scale/bad_days.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

// Each of three runners, with the label pool-N.
struct Pools : Stored {
  Pools() {
    options.receivers.push_back({.name = "oncall", .kind = pagerduty});
    options.receivers.push_back({.name = "bot", .kind = slack_bot});
    for (int n = 0; n < 6; ++n) pools.push_back(add_runners(world, 3, {fmt::format("pool-{}", n)}));
    world.repo("app");
    run_for(2min);
  }

  void mend_all() {
    for (const auto& pool : pools) set_online(pool, true);
    for (auto& [_, job] : world.jobs) {
      if (job.status == "queued") world.finish(world.start(job, *pools.at(job.labels[0].back() - '0').front()));
    }
    run_for(10min);
  }

  // "trigger 1", "resolve 2": the keys are numbered as they first come.
  Names pages() const {
    Names keys;
    Names events;
    for (const auto& message : pager.messages) {
      const std::string key = field(message.body, "dedup_key");
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
      events.push_back(
          fmt::format("{} {}", field(message.body, "event_action"), std::ranges::find(keys, key) - keys.begin() + 1));
    }
    return events;
  }

  std::vector<std::vector<sim::Runner*>> pools;
};

}  // namespace

TEST_CASE_METHOD(Pools, "pools that die together are one story with their queues, over restarts too") {
  const bool restarts = GENERATE(false, true);
  for (int n = 0; n < 3; ++n) {
    set_online(pools[n], false);
    world.queue({fmt::format("pool-{}", n)});
  }
  for (int turn = 0; turn < 10; ++turn) {
    run_for(3min);
    if (restarts) crash();
  }
  mend_all();
  REQUIRE(headers_of(slack) ==
          Names{"🔴 Critical: heartbeat loss in 3 pools", "✅ Recovered from heartbeat loss in 3 pools"});
  const Names said = transcript_of(slack);
  CHECK_CONTAINS(said[0], "Reach: 3 pools, 9 runners, 3 waiting jobs and 1 repository.");
  CHECK_CONTAINS(said[1], "All 6 incidents recovered.");
  CHECK_CONTAINS(said[1], "At its worst (critical): 9 runners were lost together in 3 pools");
  CHECK_CONTAINS(said[1], "Cost: up to 3 jobs waited at once");
  CHECK(pages() == Names{"trigger 1", "resolve 1"});
  CHECK(hook.incidents("firing", "heartbeat_lost").size() == 3);
  CHECK(hook.incidents("resolved", "queue_starved").size() == 3);
}

TEST_CASE_METHOD(Pools, "a story's first message goes when that of its first incident would") {
  for (const auto& pool : pools) {
    set_online(pool, false);
    run_for(25s);
  }
  run_for(10min);
  CHECK(slack.messages.at(0).at == hook.messages.at(0).at);
  CHECK(slack.messages.size() == 1);
}

TEST_CASE_METHOD(Pools, "a new fault is told by itself in the middle of a story") {
  for (int n = 0; n < 4; ++n) set_online(pools[n], false);
  world.queue({"pool-0"});
  std::string header;
  SECTION("a typo at the same moment") {
    world.queue({"gpuu"});
    header = "🔴 Critical: queue starvation for gpuu";
  }
  SECTION("a pool that dies later") {
    run_for(3min);
    set_online(pools[5], false);
    header = "🔴 Critical: heartbeat loss in pool-5";
  }
  run_for(30min);
  CHECK(headers_of(slack) == Names{"🔴 Critical: heartbeat loss in 4 pools", header});
  CHECK(pages() == Names{"trigger 1", "trigger 2"});
}

TEST_CASE_METHOD(Pools, "a pool of a story that later loses its last runner is news, also in a bot's first message") {
  pools[0][0]->online = pools[1][0]->online = false;
  run_for(20min);
  for (int n = 0; n < 2; ++n) {
    set_online(pools[n], false);
    run_for(20min);
    CHECK_CONTAINS(transcript_of(slack).back(), fmt::format("pool-{} has no runner left.", n));
  }
  CHECK(slack.messages.size() == 3);
  CHECK(bot.attempts.size() == bot.messages.size());
  CHECK_CONTAINS(sim::as_read(bot.shown.begin()->second), "6 runners were lost together");
}

TEST_CASE_METHOD(Pools, "the last message's command finds what each relapse cost, and what is yet to fail") {
  for (int n = 0; n < 9; ++n) world.queue({"pool-0"});
  auto next = world.jobs.begin();
  const auto start_jobs = [&] {
    std::vector<sim::Job*> started;
    for (sim::Runner* runner : pools[0]) started.push_back(&world.start(next++->second, *runner));
    run_for(5min);
    return started;
  };
  for (int turn = 0; turn < 2; ++turn) {
    const auto started = start_jobs();
    set_online(pools[0], false);
    run_for(12min);
    world.finish(*started[0], "cancelled", {"The run was canceled by @someone."});
    world.finish(*started[1], "failure", {sim::said::lost});
    if (turn == 0) world.finish(*started[2], "failure", {sim::said::lost});
    run_for(5min);
    set_online(pools[0], true);
  }
  start_jobs();
  run_for(15min);
  const std::string last = transcript_of(slack).back();
  CHECK_CONTAINS(last, "Cost: 3 jobs failed; 1 job was interrupted, and may still fail;");
  const std::size_t flag = last.find("--story ") + 8;
  const std::string stories = last.substr(flag, last.find(' ', flag) - flag);
  CHECK(list(boost::json::parse(get("/api/v1/lost-jobs?story=" + stories)), "jobs").size() == 3);
}

TEST_CASE_METHOD(Pools, "two faults a minute apart are two stories, and a third makes it one that has spread") {
  for (int n = 0; n < 3; ++n) {
    set_online(pools[n], false);
    run_for(1min);
  }
  run_for(10min);
  CHECK(headers_of(slack) == Names{"🔴 Critical: heartbeat loss in pool-0", "🔴 Critical: heartbeat loss in pool-1",
                                   "🔴 Critical, updated: heartbeat loss in 2 pools"});
}

TEST_CASE_METHOD(Pools, "a story keeps its id when its cause is found") {
  for (sim::Runner* runner : pools[0]) world.start(world.queue({runner->labels[0]}), *runner);
  world.queue(pools[0][0]->labels);
  run_for(15min);
  const std::string story = field(incident("queue_starved"), "story");
  set_online(pools[0], false);
  run_for(10min);
  CHECK(field(incident("queue_starved"), "caused_by") == field(incident("heartbeat_lost"), "id"));
  CHECK(field(incident("queue_starved"), "story") == story);
  CHECK(field(hook.incidents("firing", "heartbeat_lost").at(0), "story") == story);
  CHECK_CONTAINS(transcript_of(slack).back(), "Its cause is now known.");
}

TEST_CASE_METHOD(Pools, "a cause that is found after its symptoms takes over their stories") {
  for (const auto& pool : {pools[0], pools[1]}) {
    for (sim::Runner* runner : pool) world.start(world.queue({runner->labels[0]}), *runner);
    world.queue(pool[0]->labels);
  }
  run_for(15min);
  REQUIRE(pages() == Names{"trigger 1", "trigger 2"});
  set_online(pools[0], false);
  set_online(pools[1], false);
  run_for(10min);
  const std::size_t pages_open =
      2 - std::ranges::count(pages(), "resolve 1") - std::ranges::count(pages(), "resolve 2");
  CHECK(pages_open == 1);
  CHECK_CONTAINS(headers_of(slack).back(), "🔴 Critical, updated: heartbeat loss in 2 pools");
  const auto is_absorbed = [](const auto& shown) {
    return sim::as_read(shown.second).starts_with("⚪ Part of another story");
  };
  CHECK(std::ranges::count_if(bot.shown, is_absorbed) == 1);
  CHECK_LACKS(join(transcript_of(slack), ""), "Part of another");
  for (auto& [_, job] : world.jobs) {
    if (job.started) world.finish(job);
  }
  const std::size_t before = slack.messages.size();
  mend_all();
  CHECK(slack.messages.size() == before + 1);
  CHECK(pages().back().starts_with("resolve"));
}

TEST_CASE_METHOD(Pools, "a bot keeps the first message current, and has the details in its thread") {
  for (int n = 0; n < 4; ++n) set_online(pools[n], false);
  run_for(8min);
  REQUIRE(bot.shown.size() == 2);
  const auto first = [&] { return sim::as_read(bot.shown.begin()->second); };
  CHECK_LACKS(first(), "In this story");
  CHECK(field(bot.shown.rbegin()->second, "thread_ts") == bot.shown.begin()->first);
  CHECK_CONTAINS(sim::as_read(bot.shown.rbegin()->second), "3 runners have stopped answering in pool-3");
  set_online(pools[0], true);
  run_for(5min);
  CHECK_CONTAINS(first(), "9 runners were lost together in 3 pools");
  CHECK(bot.shown.size() == 2);
  const std::size_t requests = bot.attempts.size();
  run_for(1h);
  CHECK(bot.attempts.size() == requests);
  mend_all();
  CHECK_CONTAINS(first(), "✅ Recovered from heartbeat loss in 4 pools");
  CHECK(bot.shown.size() == 3);
}

TEST_CASE_METHOD(Pools, "a pool that dies again while its old story goes on has a page of its own") {
  set_online(pools[0], false);
  set_online(pools[1], false);
  run_for(10min);
  set_online(pools[0], true);
  run_for(10min);
  set_online(pools[0], false);
  run_for(10min);
  set_online(pools[0], true);
  run_for(10min);
  CHECK(pages() == Names{"trigger 1", "trigger 2", "resolve 2"});
}

TEST_CASE_METHOD(Scenario, "a queue that grows all night is news each time that it trebles") {
  for (int n = 0; n < 96; ++n) {
    world.queue(gpu);
    run_for(5min);
  }
  const Names said = transcript_of(slack);
  REQUIRE(said.size() == 4);
  CHECK_CONTAINS(said[1], "It has grown from 3 to 9 jobs.");
  CHECK_CONTAINS(said[2], "It has grown from 9 to 27 jobs.");
  CHECK_CONTAINS(said[3], "still open");
}

TEST_CASE_METHOD(Scenario, "a recovery in part is no news, and a relapse is") {
  const auto runners = add_runners(world, 6);
  run_for(1min);
  for (int turn = 0; turn < 2; ++turn) {
    set_online({runners.begin(), runners.begin() + 4}, false);
    run_for(20min);
    set_online({runners.begin() + 1, runners.end()}, true);
    run_for(20min);
  }
  REQUIRE(slack.messages.size() == 2);
  CHECK_CONTAINS(transcript_of(slack)[1], "It had eased, and is critical again.");
  runners[5]->online = false;
  run_for(10min);
  runners[0]->online = true;
  run_for(10min);
  CHECK_CONTAINS(transcript_of(slack).back(), "It is now about other runners.");
}

TEST_CASE_METHOD(Scenario, "GitHub's own outage is two messages") {
  scale::play_githubs_outage(*this);
  CHECK(headers_of(slack) == Names{"🟠 Warning: an outage at GitHub", "✅ Recovered from an outage at GitHub"});
  CHECK_CONTAINS(transcript_of(slack).at(0), "There is nothing to mend here");
  CHECK(hook.incidents("firing", "queue_starved").size() == 12);
}

TEST_CASE_METHOD(Stored, "the worst day is at most 12 messages, with the typo by itself and each lost job on record") {
  scale::play_the_worst_day(*this);
  const Names headers = headers_of(slack);
  INFO(join(headers, "\n"));
  CHECK(headers.size() <= 12);
  CHECK(std::ranges::count(headers, "🔴 Critical: queue starvation for gpuu") == 1);
  CHECK_LACKS(join(transcript_of(slack), ""), "Add runners");
  CHECK(incidents().empty());
  for (const auto& update : hook.incidents("updated", "heartbeat_lost")) {
    if (contains(field(update, "impact"), "No runner of this pool")) CHECK(field(update, "severity") == "critical");
  }
  const auto lost = std::ranges::count_if(
      world.jobs, [](const auto& job) { return job.second.annotations == Names{sim::said::lost}; });
  const std::string story = field(hook.incidents("firing", "heartbeat_lost").at(0), "story");
  CHECK(std::ssize(list(boost::json::parse(get("/api/v1/lost-jobs?story=" + story)), "jobs")) == lost);
}

TEST_CASE_METHOD(Scenario, "300 pools that fall and rise in turn are one story") {
  scale::play_pools_falling_in_turn(*this);
  CHECK(slack.messages.size() <= 4);
  CHECK(headers_of(slack).back() == "✅ Recovered from heartbeat loss in 300 pools");
  CHECK(hook.incidents("resolved", "heartbeat_lost").size() == 300);
}

TEST_CASE_METHOD(Pools, "a story's first dead pool is news, also when it joins with no runner left") {
  const auto pair = add_runners(world, 2, {"prod"});
  run_for(1min);
  pools[0][0]->online = pools[1][0]->online = false;
  run_for(75s);
  set_online(pair, false);
  run_for(15min);
  REQUIRE(slack.messages.size() == 2);
  CHECK_CONTAINS(transcript_of(slack)[1], "prod has no runner left.");
}

}  // namespace runnerwatch::test

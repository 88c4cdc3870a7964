#include "scenarios/asked.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Asked, "a fault that ended during a stop lasted at least until then, and the stop is shown") {
  options.policy.page_url = "https://watch.test";
  const auto runners = add_runners(world, 3);
  run_for(10min);
  runners[0]->online = false;
  run_for(20min);
  crash(6h);
  runners[0]->online = true;
  run_for(20min);

  const auto history = json("history/incidents");
  const auto& ended = history.at("rows").at(0);
  CHECK(ended.at("ended_unseen") == true);
  CHECK((ended.at("ended_ms").as_int64() - ended.at("since_ms").as_int64()) * 1ms < 21min);
  CHECK(field(history.at("gaps").as_array().back(), "from").starts_with("2026-03-02T09:"));
  CHECK(field(history.at("gaps").as_array().back(), "to").starts_with("2026-03-02T15:"));
  CHECK_CONTAINS(transcript_of(slack).back(), "It lasted at least 1");
  CHECK_CONTAINS(boost::json::serialize(slack.messages.back().body), "https://watch.test/#incident-");
  CHECK(json("lost-jobs?since=3h").at("gaps").as_array().size() == 1);
  CHECK(json("report?since=7h").at("before").at("is_comparable") == false);
}

TEST_CASE_METHOD(Asked, "another runner's loss after a stop is another incident") {
  const auto runners = add_runners(world, 3);
  run_for(1min);
  runners[0]->online = false;
  run_for(10min);
  const std::string first = field(incident("heartbeat_lost"), "id");
  crash(6h);
  runners[0]->online = true;
  world.finish(world.start(world.queue(sim::linux_labels), *runners[1]), "failure", {sim::said::lost});
  const Time lost_at = world.now;
  run_for(10min);
  CHECK(field(incident("heartbeat_lost"), "id") != first);
  CHECK(parse_iso_time(field(incident("heartbeat_lost"), "since")) >= lost_at - 15min);
  const auto ended = json("history/incidents?runner=metal-1").at("rows").at(0);
  CHECK(field(ended, "id") == first);
  CHECK(ended.at("ended_unseen") == true);
}

TEST_CASE_METHOD(Asked, "an autoscaled pool's outage counts against it only while it was watched") {
  options.policy.pools = {{.name = "spot", .labels = fleet::Labels(spot), .ephemeral = true, .min_online = 2}};
  sim::Runner& first = world.add_machine(spot);
  world.add_machine(spot);
  run_for(3h);
  world.remove(first);
  run_for(15min);
  crash(6h);
  run_for(15min);
  REQUIRE(incidents("pool_degraded").size() == 1);
  CHECK(json("report?since=1d").at("pools").at(0).at("availability").as_double() > 0.85);
}

TEST_CASE_METHOD(Asked, "a plot keeps its runners through an error of GitHub's, and leaves a stop blank") {
  add_runners(world, 8, gpu);
  run_for(11min);
  github.fail("/runners", {502});
  run_for(70s);
  github.fault = nullptr;
  run_for(10min);
  crash(1h);
  run_for(10min);
  std::set<std::string> values;
  const auto plot = json("pool?scope=acme&name=gpu,self-hosted&since=2h");
  for (const auto& point : plot.at("points").as_array())
    values.insert(point.at("idle").is_null() ? "blank" : fmt::format("{}", point.at("idle").as_double()));
  CHECK(values == std::set<std::string>{"8", "blank"});
}

TEST_CASE_METHOD(Asked, "a job that was lost in a stop is listed, whether it was running then or was re-run in it") {
  options.policy.fill_history = 7 * one_day;
  const auto runners = add_runners(world, 2);
  run_for(1min);
  sim::Run& run =
      *world.finish(world.start(world.queue(sim::linux_labels), *runners[0]), "failure", {sim::said::exit_1}).run;
  run_for(GENERATE(5min, 120min));
  sim::Job& running = world.start(world.queue(sim::linux_labels), *runners[1]);
  run_for(5min);
  crash(20min);
  world.finish(running, "failure", {sim::said::lost});
  world.rerun(run);
  world.finish(world.start(world.queue(run, sim::linux_labels), *runners[0]), "failure", {sim::said::lost});
  world.now += 3h;
  run_for(2h);
  CHECK(json("lost-jobs?since=1d").at("jobs").as_array().size() == 2);
  CHECK(json("report?since=1d").at("totals").at("jobs") == 3);
  CHECK(json("report?since=1d").at("totals").at("unjudged_jobs") == 0);
  CHECK(slack.messages.empty());
}

}  // namespace runnerwatch::test

#include "http/url.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

struct Figures : Stored {
  Figures() { options.policy.fill_history = {}; }
  boost::json::value json(const std::string& path) const { return boost::json::parse(get("/api/v1/" + path)); }

  boost::json::value explain(const std::string& url) {
    http::Response response = ask("GET", "/api/v1/explain?url=" + http::encode_path(url));
    for (; response.ask_again; run_for(300ms)) response = ask("GET", "/api/v1/explain?url=" + http::encode_path(url));
    return boost::json::parse(response.body);
  }
};

}  // namespace

TEST_CASE_METHOD(Figures, "a fault that ended during a stop lasted at least until then, and the stop is shown") {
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

TEST_CASE_METHOD(Figures, "another runner's loss after a stop is another incident") {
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

TEST_CASE_METHOD(Figures, "an autoscaled pool's outage counts against it only while it was watched") {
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

TEST_CASE_METHOD(Figures, "a plot keeps its runners through an error of GitHub's, and leaves a stop blank") {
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

TEST_CASE_METHOD(Figures, "a fleet that outgrows its budget says how many runs the report leaves out") {
  github.hourly_limit = 600;
  sim::Runner& runner = world.add_runner("metal-1");
  for (int n = 0; n < 2400; ++n) {
    world.finish(world.start(world.queue(sim::linux_labels), runner));
    run_for(5s);
  }
  run_for(6min);
  const auto report = json("report?since=4h");
  const auto& gap = report.at("gaps").as_array().back();
  CHECK(gap.at("watched") == true);
  CHECK(gap.at("unread_runs").as_int64() > 500);
  CHECK(std::abs(gap.at("unread_runs").as_int64() + report.at("totals").at("jobs").as_int64() - 2400) < 30);
}

TEST_CASE_METHOD(Figures, "being late for lost jobs alone is monitor_late") {
  github.hourly_limit = 900;
  options.policy.detect.disable = {"pool_failing", "runner_failing"};
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(2h);
  for (int n = 0; n < 600 && incidents("monitor_late").empty(); ++n) {
    world.finish(world.start(world.queue(sim::linux_labels), runner), "failure", {sim::said::exit_1});
    run_for(8s);
  }
  CHECK_CONTAINS(field(incident("monitor_late"), "summary"), "A lost job in acme now takes up to");
}

TEST_CASE_METHOD(Figures, "a runner that was just downgraded has been outdated since then") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(5h);
  runner.version = "2.316.0";
  const Time downgraded = world.now;
  run_for(2min);
  CHECK(*parse_iso_time(field(incident("runner_outdated"), "since")) >= downgraded);
}

TEST_CASE_METHOD(Figures, "an ending names every runner that came back, and removing leaked ones is a clean-up") {
  const auto runners = add_runners(world, 5);
  std::vector<sim::Runner*> leaked(30);
  for (std::size_t n = 0; n < leaked.size(); ++n) leaked[n] = &world.add_runner(fmt::format("old-{}", n), gpu);
  set_online(leaked, false);
  run_for(10min);
  for (sim::Runner* runner : leaked) world.remove(*runner);
  run_for(10min);
  CHECK_CONTAINS(headers_of(slack).back(), "Cleaned up");
  CHECK_CONTAINS(transcript_of(slack).back(), "and 25 more left the pool");

  set_online({runners[0], runners[1], runners[2]}, false);
  run_for(10min);
  for (sim::Runner* runner : runners) {
    runner->online = true;
    run_for(2min);
  }
  CHECK(field(resolved(*this, "heartbeat_lost"), "outcome") == "metal-1, metal-2 and metal-3 are online.");
}

TEST_CASE_METHOD(Figures, "a silenced runner is not named in another's alert, and a mistyped one is pointed out") {
  const auto runners = add_runners(world, 4);
  run_for(2min);
  CHECK(ask("POST", "/api/v1/silences", R"({"runner": "metal-1", "for": "2h 30m", "reason": "kernel"})").status == 201);
  CHECK_CONTAINS(ask("POST", "/api/v1/silences", R"({"runner": "metl-3", "for": "2h", "reason": "x"})").body,
                 "the nearest is metal-3");
  runners[0]->online = false;
  run_for(GENERATE(0min, 10min));
  runners[1]->online = false;
  run_for(10min);
  CHECK_CONTAINS(transcript_of(slack).at(0), "metal-2");
  CHECK_LACKS(transcript_of(slack).at(0), "metal-1");
  runners[1]->online = true;
  run_for(GENERATE(0min, 10min));
  runners[0]->online = true;
  run_for(10min);
  CHECK_CONTAINS(transcript_of(slack).back(), "metal-2 is online");
}

TEST_CASE_METHOD(Figures, "the list of incidents finds any runner and the title, and has a row for each story") {
  std::vector<sim::Runner*> runners = add_runners(world, 12);
  for (const char* label : {"a", "b", "c"}) runners.push_back(add_runners(world, 1, {label}).front());
  run_for(2min);
  set_online(runners, false);
  run_for(10min);
  set_online(runners, true);
  run_for(10min);
  CHECK(json("history/incidents?q=METAL-9").at("rows").as_array().size() == 1);
  CHECK(json("history/incidents?q=heartbeat+loss+in").at("rows").as_array().size() == 4);
  const auto leads = json("history/incidents?leads=1").at("rows").as_array();
  REQUIRE(leads.size() == 1);
  CHECK(leads[0].at("incidents_in_story") == 4);
}

TEST_CASE_METHOD(Figures, "a renamed autoscaled pool keeps its past cost, though it has no runner just now") {
  options.policy.pools = {{.name = "old", .labels = fleet::Labels(spot), .ephemeral = true, .cost_per_hour = 10}};
  run_for(1min);
  play_waves(*this, 5min);
  options.policy.pools[0].name = "new";
  reload();
  run_for(2min);
  const auto pools = json("report").at("pools").as_array();
  REQUIRE(pools.size() == 1);
  CHECK(pools[0].at("cost").as_double() > 9);
}

TEST_CASE_METHOD(Figures, "a commit, a short name and a deleted run are each explained as what they are") {
  sim::Runner& runner = world.add_runner("metal-1");
  sim::Run& run =
      *world.finish(world.start(world.queue(sim::linux_labels), runner), "failure", {sim::said::disk_full}).run;
  world.pulls[24] = run.commit = "abcdef0" + std::string(33, '1');
  run_for(2min);
  for (const std::string& asked :
       Names{"abcdef0", "app#24", "acme/app#24", "https://github.com/acme/app/commit/" + run.commit,
             "https://github.com/acme/app/pull/24/files/" + run.commit}) {
    INFO(asked);
    const auto answer = explain(asked);
    CHECK(field(answer, "commit") == run.commit);
    CHECK(field(answer.at("jobs").at(0), "workflow") == "CI");
  }
  world.pulls[24] = world.finish(world.start(world.queue(sim::linux_labels), runner)).run->head_commit();
  CHECK(field(explain("https://github.com/acme/app/pull/24/commits/" + run.commit), "commit") == run.commit);
  CHECK(field(explain("https://github.com/acme/app/pull/24/commits/" + std::string(40, 'e')), "commit") ==
        world.pulls[24]);
  CHECK_CONTAINS(field(explain("https://github.com/acme/app/actions/runs/5"), "error"), "has been deleted");
}

TEST_CASE_METHOD(Figures, "a wide matrix says how many logs are unread, and asking again reads more") {
  sim::Run& run = world.add_pull_run(7);
  for (int n = 0; n < 45; ++n) {
    sim::Job& job = world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
    job.output = {"OSError: [Errno 28] No space left on device"};
    world.finish(job, "failure", {sim::said::exit_1});
  }
  world.pulls[7] = run.head_commit();
  world.now += 2h;
  run_for(1min);
  CHECK_CONTAINS(field(explain("app#7"), "verdict"), "logs not read yet");
  for (int n = 0; n < 2; ++n) {
    run_for(1min);
    explain("app#7");
  }
  CHECK_CONTAINS(field(explain("app#7"), "verdict"), "for 4");
}

TEST_CASE_METHOD(Figures,
                 "a matrix's first shards don't speak for its last, and a log that failed is asked for again") {
  sim::Run& run = world.add_pull_run(7);
  for (int n = 0; n < 45; ++n) {
    sim::Job& job = world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
    job.output = {n < 20 ? "FAILED tests/test_app.py::test_it - AssertionError" : "tar: No space left on device"};
    world.finish(job, "failure", {sim::said::exit_1});
  }
  world.now += 2h;
  const auto ask_patiently = [&] {
    for (int n = 0; n < 4; ++n, run_for(1min)) explain("app#7");
    return explain("app#7");
  };
  run_for(1min);
  github.fail("/logs", sim::error_reply(500, "Server error"));
  CHECK_CONTAINS(field(ask_patiently(), "verdict"), "45 jobs whose log was not read");
  github.fault = {};
  const auto answer = ask_patiently();
  CHECK(answer.at("causes").at("disk_full").to_number<int>() >= 20);
  CHECK(answer.at("causes").at("job_failed").to_number<int>() <= 20);
}

TEST_CASE_METHOD(Figures, "only a later run of the same branch that was carried out takes a failed one's place") {
  sim::Runner& runner = world.add_runner("metal-1");
  const auto run_job = [&](sim::Run& run, const char* conclusion) {
    world.finish(world.start(world.queue(run, sim::linux_labels), runner), conclusion);
    world.now += 1min;
  };
  sim::Run& first = world.add_pull_run(7);
  run_job(first, "failure");
  sim::Run& later = world.add_pull_run(7);
  world.pulls[7] = later.commit = first.head_commit();
  run_job(later, "success");
  std::string verdict = "to blame";
  SECTION("it does") { verdict = "Nothing failed. 1 earlier run failed on this commit"; }
  SECTION("cancelled") { later.forced_conclusion = "cancelled"; }
  SECTION("of another branch") { later.branch = "other"; }
  SECTION("the first is run again") {
    world.rerun(first);
    run_job(first, "failure");
  }
  run_for(1min);
  CHECK_CONTAINS(field(explain("app#7"), "verdict"), verdict);
}

TEST_CASE_METHOD(Figures, "a job that was lost in a stop is listed, whether it was running then or was re-run in it") {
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

TEST_CASE_METHOD(Figures, "an attempt that is lost and re-run between two reads is counted") {
  run_for(2h);
  sim::Run& run = *world
                       .finish(world.start(world.queue(world.add_run(), {"k8s"}), world.add_pod("k8s")), "failure",
                               {sim::said::lost})
                       .run;
  world.rerun(run);
  world.finish(world.start(world.queue(run, {"k8s"}), world.add_pod("k8s")));
  run_for(20min);
  CHECK(json("report?since=1d").at("totals").at("jobs") == 2);
  CHECK(json("report?since=1d").at("totals").at("lost_jobs") == 1);
}

TEST_CASE_METHOD(Figures, "CI that awaits approval is said to") {
  sim::Run& run = world.add_run();
  run.forced_status = "completed";
  run.forced_conclusion = "action_required";
  world.pulls[7] = run.head_commit();
  run_for(1min);
  CHECK_CONTAINS(field(explain("app#7"), "verdict"), "1 run awaits a maintainer's approval");
}

TEST_CASE_METHOD(Figures, "questions are not rationed while watching leaves the budget unused") {
  sim::Runner& runner = world.add_runner("metal-1");
  for (int pull = 1; pull <= 60; ++pull) {
    sim::Run& run = world.add_run("app", 3h);
    for (int n = 0; n < 3; ++n)
      world.finish(world.start(world.queue(run, sim::linux_labels, 3h), runner), "failure", {sim::said::disk_full});
    run.updated = run.created;
    world.pulls[pull] = run.head_commit();
  }
  run_for(15min);
  for (int pull = 1; pull <= 60; ++pull) {
    CHECK(explain(fmt::format("app#{}", pull)).at("causes").at("disk_full") == 3);
    run_for(20s);
  }
}

TEST_CASE_METHOD(Figures, "looking at a runner has its job read at once") {
  options.policy.detect.queue_wait = 1h;
  sim::Runner& pod = world.add_pod("k8s");
  sim::Job& job = world.start(world.queue({"k8s"}), pod);
  for (int n = 0; n < 300; ++n) world.add_run().forced_status = "completed";
  run_for(10min);
  const std::string path = "runners?name=" + pod.name;
  run_until([&] { return monitor().fleet().runs.at(job.run->id).health.read_at() < world.now - 70s; }, 10min);
  json(path);
  run_for(2s);
  CHECK(*parse_iso_time(field(json(path).at("runners").at(0), "job_seen_at")) >= world.now - 3s);
}

}  // namespace runnerwatch::test

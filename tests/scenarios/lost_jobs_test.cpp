#include "scenarios/asked.h"
#include "scenarios/losses.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Losses, "a run with a lost job is worth running again unless it is overtaken, re-run or a fork's") {
  sim::Run& run = world.add_run();
  std::string objection;
  std::function<void()> afterwards = [] {};
  const auto pass = [&](sim::Run& other) {
    world.finish(world.start(world.queue(other, {"ubuntu-latest"}), world.hosted_runner()));
  };
  SECTION("nothing has happened") {}
  SECTION("it is a fork's") {
    run.from_fork = true;
    objection = "fork";
  }
  SECTION("a newer run, on GitHub's runners") {
    afterwards = [&] { pass(world.add_run()); };
    objection = "overtaken";
  }
  SECTION("a newer run, after the repository was renamed") {
    afterwards = [&] {
      world.rename(world.repo("app"), "product");
      run_for(6min);
      pass(world.add_run("product"));
      run_for(12min);
      CHECK(query("SELECT count(*) FROM past_jobs WHERE repo = 'acme/product'") == 1);
      CHECK(query("SELECT sum(jobs) FROM past_daily_jobs WHERE repo = 'acme/product'") == 1);
    };
    objection = "overtaken";
  }
  SECTION("a newer run while the daemon was stopped") {
    afterwards = [&] {
      crash(1min);
      pass(world.add_run());
      crash(3h);
    };
    objection = "overtaken";
  }
  SECTION("newer runs of another branch, and of a fork's branch of the same name") {
    afterwards = [&] {
      sim::Run& feature = world.add_run();
      sim::Run& forked = world.add_run();
      feature.branch = "feature";
      forked.from_fork = true;
      pass(feature);
      pass(forked);
    };
  }
  SECTION("a newer run that was skipped, and one for a pull request of its branch") {
    afterwards = [&] {
      sim::Run& skipped = world.add_run();
      skipped.forced_status = "completed";
      skipped.forced_conclusion = "skipped";
      sim::Run& proposed = world.add_run();
      proposed.event = "pull_request";
      pass(proposed);
      run_for(6min);
      CHECK(query("SELECT count(*) FROM past_runs") == 3);
    };
  }
  SECTION("it was re-run") {
    afterwards = [&] {
      world.rerun(run);
      world.finish(world.start(world.queue(run, metal.labels), metal));
    };
    objection = "already_rerun";
  }
  const sim::Job& job = lose(run, metal);
  run_for(2h);
  afterwards();
  const auto answer = lost();
  CHECK(ids_in(answer) == Names{std::to_string(job.id)});
  REQUIRE(answer.at("runs").as_array().size() == 1);
  CHECK(field(answer.at("runs").at(0), "objection") == objection);
}

TEST_CASE_METHOD(Losses, "a newer run that only a webhook has shown overtakes an older one") {
  lose(world.add_run(), metal);
  run_for(12min);
  github.fail("/actions/runs", {503});
  const sim::Job& newer = world.queue(metal.labels);
  deliver(event_for(newer));
  CHECK(field(lost().at("runs").at(0), "overtaken_by") == std::to_string(newer.run->id));
}

TEST_CASE_METHOD(Losses,
                 "lost jobs are found by time and by incident, open or ended, and no change's failure with them") {
  const sim::Job& on_metal = lose(world.add_run("repo-0"), metal);
  const sim::Job& on_dgx = lose(world.add_run("repo-1"), dgx);
  world.finish(world.start(world.queue(world.add_run("repo-2"), gpu), dgx), "failure", {sim::said::exit_1});
  CHECK(ids_in(lost()) == Names{std::to_string(on_dgx.id), std::to_string(on_metal.id)});
  const auto open = incidents("heartbeat_lost");
  const auto& of_metal =
      *std::ranges::find(open, Names{"metal-1"}, [](const auto& each) { return list(each, "runners"); });
  CHECK(of_metal.at("jobs").at(0).at("run_id") == on_metal.run->id);
  for (int turn = 0; turn < 2; ++turn) {
    CHECK(ids_in(lost("incident=" + field(of_metal, "id"))) == Names{std::to_string(on_metal.id)});
    run_for(2 * one_day);
  }
  CHECK(ids_in(lost()).empty());
  CHECK(ids_in(lost("since=7d")).size() == 2);
  CHECK(status_of("/api/v1/lost-jobs?incident=abc") == 404);
  CHECK(status_of("/api/v1/lost-jobs?incident=") == 400);
  CHECK(status_of("/api/v1/lost-jobs?since=soon") == 400);
}

TEST_CASE_METHOD(Losses, "a job whose runner died is lost even where annotations can't be read") {
  github.fail("/annotations", {403});
  sim::Job& job = world.start(world.queue(metal.labels), metal);
  run_for(1min);
  metal.online = false;
  CHECK(lost().at("unsettled_jobs") == 1);
  world.finish(job, "failure").last_step = "";
  const auto answer = lost();
  CHECK(ids_in(answer) == Names{std::to_string(job.id)});
  CHECK(answer.at("unsettled_jobs") == 0);
}

TEST_CASE_METHOD(Stored, "a run that GitHub won't run again is not offered") {
  const auto [age, attempts, objection] = GENERATE(
      table<Duration, int, std::string>({{1h, 49, ""}, {30 * one_day, 1, "too_old"}, {1h, 50, "too_many_attempts"}}));
  sim::Run& run = world.add_run("app", age);
  run.attempt = attempts;
  sim::Job& job = world.start(world.queue(run, sim::linux_labels), world.add_runner("metal-1"));
  run_for(5min);
  world.finish(job, "failure", {sim::said::lost});
  run_for(15min);
  CHECK(field(boost::json::parse(get("/api/v1/lost-jobs")).at("runs").at(0), "objection") == objection);
}

TEST_CASE_METHOD(Asked,
                 "a superseded job is lost after an unusual wait, wherever one asks, and is not to be run again") {
  const auto [wait, is_lost] = GENERATE(table<Duration, bool>({{8min, false}, {610s, false}, {40min, true}}));
  options.policy.detect.busy_wait = 630s;
  world.start(world.queue(sim::linux_labels), world.add_runner("metal-1"));
  sim::Job& job = world.queue(sim::linux_labels);
  run_for(wait);
  world.finish(job, "cancelled", {sim::said::superseded});
  run_for(10min);

  const std::string blame = is_lost ? "infrastructure" : "none";
  CHECK(field(explain(fmt::format("https://github.com/acme/app/actions/runs/{}", job.run->id)).at("jobs").at(0),
              "blame") == blame);
  CHECK(field(json("history/jobs").at("rows").at(0), "blame") == blame);
  CHECK(json("report?since=1d").at("totals").at("lost_jobs") == (is_lost ? 1 : 0));
  const auto runs = json("lost-jobs").at("runs").as_array();
  REQUIRE(runs.size() == (is_lost ? 1 : 0));
  if (is_lost) CHECK(field(runs[0], "objection") == "overtaken");
}

}  // namespace runnerwatch::test

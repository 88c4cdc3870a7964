#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

struct Losses : Stored {
  Losses() {
    add_repos(world, 3);
    world.repo("app");
    run_for(2min);
  }

  sim::Job& lose(sim::Run& run, sim::Runner& runner) {
    sim::Job& job = world.start(world.queue(run, runner.labels), runner);
    run_for(1min);
    return world.finish(job, "failure", {sim::said::lost});
  }

  boost::json::value lost(const std::string& parameters = "") {
    run_for(12min);
    return boost::json::parse(get("/api/v1/lost-jobs?" + parameters));
  }

  static Names ids_in(const boost::json::value& answer) {
    Names ids;
    for (const auto& job : answer.at("jobs").as_array()) ids.push_back(field(job, "id"));
    return ids;
  }

  sim::Runner& metal = world.add_runner("metal-1");
  sim::Runner& dgx = world.add_runner("dgx-1", gpu);
};

}  // namespace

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

TEST_CASE_METHOD(Losses, "a team hears of its own repositories' jobs, and of no other's") {
  for (auto& receiver : options.receivers) receiver.route.repos = {"acme/repo-1*"};
  reload();
  world.queue(world.add_run("repo-0"), {"macoss"});
  world.queue(world.add_run("repo-0"), {"gpuu"}).name = "theirs";
  lose(world.add_run("repo-2"), metal).name = "theirs";
  run_for(20min);
  CHECK(slack.messages.size() + hook.messages.size() == 0);

  const sim::Job& waiting = world.queue(world.add_run("repo-1"), {"gpuu"});
  run_for(5min);
  CHECK(slack.messages.empty());
  lose(world.add_run("repo-1"), metal);
  run_for(15min);
  REQUIRE(slack.messages.size() == 2);
  CHECK_CONTAINS(join(transcript_of(slack), ""), "In acme/repo-1, 1 job has failed.");
  CHECK_CONTAINS(join(transcript_of(slack), ""), "In acme/repo-1, 1 job is waiting.");
  CHECK(list(hook.incidents("firing", "queue_starved").at(0), "job_ids") == Names{std::to_string(waiting.id)});
  for (auto& [_, job] : world.jobs) {
    if (job.status == "queued") world.finish(job, "cancelled");
  }
  run_for(1h);
  CHECK(slack.messages.size() == 4);
  CHECK_CONTAINS(join(transcript_of(slack), ""), " --repo 'acme/repo-1*' --commands");
  CHECK(ids_in(lost("repo=acme/repo-1*,acme/none")).size() == 1);
  for (const sim::Inbox* inbox : {&slack, &hook}) {
    for (const auto& attempt : inbox->attempts) {
      for (const char* foreign : {"repo-0", "repo-2", "theirs", "macoss"}) CHECK_LACKS(attempt.request.body, foreign);
    }
  }
}

}  // namespace runnerwatch::test

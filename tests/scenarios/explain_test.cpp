#include "scenarios/asked.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Asked, "a commit, a short name and a deleted run are each explained as what they are") {
  sim::Runner& runner = world.add_runner("metal-1");
  const sim::Job& job =
      world.finish(world.start(world.queue(sim::linux_labels), runner), "failure", {sim::said::disk_full});
  sim::Run& run = *job.run;
  world.pulls[24] = run.commit = "abcdef0" + std::string(33, '1');
  run_for(2min);
  for (const std::string& asked : Names{"abcdef0", std::to_string(run.id), std::to_string(job.id), "app#24",
                                        "acme/app#24", "https://github.com/acme/app/commit/" + run.commit,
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

TEST_CASE_METHOD(Asked, "a wide matrix says how many logs are unread, and asking again reads more") {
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

TEST_CASE_METHOD(Asked, "a matrix's first shards don't speak for its last, and a log that failed is asked for again") {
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

TEST_CASE_METHOD(Asked, "only a later run of the same branch that was carried out takes a failed one's place") {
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

TEST_CASE_METHOD(Asked, "CI that awaits approval is said to") {
  sim::Run& run = world.add_run();
  run.forced_status = "completed";
  run.forced_conclusion = "action_required";
  world.pulls[7] = run.head_commit();
  run_for(1min);
  CHECK_CONTAINS(field(explain("app#7"), "verdict"), "1 run awaits a maintainer's approval");
}

TEST_CASE_METHOD(Asked, "questions are not rationed while watching leaves the budget unused") {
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

}  // namespace runnerwatch::test

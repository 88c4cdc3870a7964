#include "accuracy/score.h"
#include "scale/bad_days.h"
#include "scenarios/acting.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Acting, "without actions nothing is written, and a dry run records what it would write") {
  const bool is_dry = options.actions.dry_run = GENERATE(false, true);
  options.actions.drain->automatic = true;
  if (!is_dry) options.actions = {};
  add_runners(world, 2);
  world.add_pod("k8s").online = false;
  run_for(1min);
  lose(world.add_pull_run(7));
  act(R"("action": "drain", "runner": "metal-1", "reason": "fan")");
  run_for(25h);
  CHECK(github.writes.empty());
  for (const auto kind : {actions::Kind::rerun, actions::Kind::comment, actions::Kind::prune})
    CHECK(outcomes(kind) == (is_dry ? Names{"dry_run"} : Names{}));
}

TEST_CASE_METHOD(Acting, "a lost job is re-run once, whatever becomes of the answer, and the report says how it went") {
  options.actions.comment.reset();
  options.actions.rerun->attempts = 5;
  run_for(1min);
  sim::Run& run = *lose(world.add_pull_run(7)).run;
  world.on_rerun = [&](const sim::Job&, sim::Job& again) { world.finish(world.start(again, world.add_pod("k8s"))); };
  SECTION("it comes") {}
  SECTION("it is lost") {
    github.loses_answer = [] { return true; };
  }
  SECTION("the daemon dies first") {
    while (github.writes.empty()) run_for(100ms);
    crash();
  }
  run_for(20min);
  CHECK(run.attempt == 2);
  CHECK(github.writes.size() == 1);
  CHECK(outcomes(actions::Kind::rerun) == Names{"done"});
  CHECK_CONTAINS(get("/api/v1/report"), R"("reruns":{"jobs":1,"passed":1,"undecided":0)");
  CHECK(metric(get("/metrics"), "actions_total", {"rerun", "done"}) == 1);
}

TEST_CASE_METHOD(Acting, "what must not be re-run is refused, with its reason") {
  options.actions.comment.reset();
  run_for(1min);
  sim::Run& run = *lose(world.add_pull_run(7)).run;
  std::string reason;
  SECTION("a fork's") {
    run.from_fork = true;
    reason = "fork";
  }
  SECTION("overtaken") {
    world.add_pull_run(7).created += 1s;
    reason = "overtaken";
  }
  SECTION("cancelled") {
    run.forced_conclusion = "cancelled";
    reason = "cancelled";
  }
  SECTION("dispatched") {
    run.event = "workflow_dispatch";
    reason = "a dispatch";
  }
  SECTION("a deployment on a push") {
    run.event = "push";
    run.workflow = "Deploy to production";
    reason = "a deployment";
  }
  SECTION("lost again") {
    world.rerun(run);
    lose(run);
    reason = "its 2 attempts";
  }
  run_for(15min);
  CHECK(github.writes.empty());
  CHECK(outcomes(actions::Kind::rerun) == Names{"refused"});
  CHECK_CONTAINS(ledger(), reason);
}

TEST_CASE_METHOD(Acting, "a job's own failure is not re-run with a lost one, and a named deployment is") {
  options.actions.rerun->workflows = {"*", "deploy.yml"};
  run_for(1min);
  sim::Run& mixed = world.add_pull_run(7);
  fail_by_itself(mixed);
  const sim::Job& lost = lose(mixed);
  sim::Run& deployment = *lose(world.add_run()).run;
  deployment.workflow = "Deploy";
  deployment.event = "deployment";
  run_for(8min);
  CHECK(github.count(fmt::format("/jobs/{}/rerun", lost.id), 201) == 1);
  CHECK(mixed.jobs.size() == 3);
  CHECK(deployment.attempt == 2);
}

TEST_CASE_METHOD(Acting, "where only logs show that jobs were lost, each is read, and re-run") {
  options.policy.detect.disable = {"pool_failing", "runner_failing"};
  run_for(1min);
  sim::Run& run = world.add_pull_run(7);
  std::vector<sim::Job*> jobs(20);
  for (sim::Job*& job : jobs) job = &world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
  for (sim::Job* job : jobs) {
    job->output = {"OSError: [Errno 28] No space left on device"};
    world.finish(*job, "failure", {sim::said::exit_1});
  }
  run_for(15min);
  CHECK_CONTAINS(ledger(), "20 jobs were re-run");
}

TEST_CASE_METHOD(Acting, "a dead machine's job waits for the repair, over a restart, and its story tells of it") {
  sim::Runner& dgx = world.add_runner("dgx-1", gpu);
  sim::Job& job = world.start(world.queue(world.add_pull_run(7), gpu), dgx);
  run_for(2min);
  dgx.online = false;
  run_for(10min);
  world.finish(job, "failure", {sim::said::lost});
  run_for(3h);
  crash();
  run_for(10min);
  CHECK(job.run->attempt == 1);
  CHECK_CONTAINS(ledger(), "a runner to come online");
  dgx.online = true;
  run_for(5min);
  CHECK(job.run->attempt == 2);
  CHECK(slack.messages.size() == 2);
  CHECK_CONTAINS(transcript_of(slack).back(), "Actions: 1 job was re-run.");
  CHECK_LACKS(transcript_of(slack).back(), "lost-jobs");
}

TEST_CASE_METHOD(Acting, "a run says what it waited for after a stop, and waits no more once it is left out") {
  sim::Runner& dgx = world.add_runner("dgx-1", gpu);
  sim::Job& job = world.start(world.queue(gpu), dgx);
  run_for(2min);
  dgx.online = false;
  run_for(10min);
  world.finish(job, "failure", {sim::said::lost});
  run_for(20min);
  REQUIRE(boost::json::parse(ledger()).at("waiting_runs") == 1);
  SECTION("it is given up during a stop") {
    crash(4 * one_day);
    run_for(2min);
    CHECK_CONTAINS(ledger(), "It has waited 4d for a runner to come online.");
  }
  SECTION("its repository is left out") {
    options.actions.rerun->repos = {"acme/other"};
    reload();
    run_for(1min);
    CHECK(boost::json::parse(ledger()).at("waiting_runs") == 0);
  }
}

TEST_CASE_METHOD(Acting, "nothing is written while the fleet can't be seen, or the intent can't be stored") {
  options.actions.comment.reset();
  run_for(1min);
  const sim::Run& run = *lose(world.add_pull_run(7)).run;
  std::optional<SQLite::Database> lock;
  SECTION("blind") { github.fail("/actions/runners", {502}); }
  SECTION("locked") { lock.emplace(state_file, SQLite::OPEN_READWRITE).exec("BEGIN IMMEDIATE"); }
  run_for(6min);
  CHECK(github.writes.empty());
  github.fault = nullptr;
  lock.reset();
  run_for(15min);
  CHECK(run.attempt == 2);
}

TEST_CASE_METHOD(Acting, "re-runs keep to per_hour, and a person can have one made at once") {
  options.actions.rerun->per_hour = 3;
  options.policy.detect.disable = {"queue_starved"};
  run_for(1min);
  for (int pull = 1; pull <= 8; ++pull) lose(world.add_pull_run(pull));
  world.add_pod("k8s");
  run_for(50min);
  CHECK(github.count("/rerun-failed-jobs") == 3);
  CHECK(act(fmt::format(R"("action": "rerun", "url": "https://github.com/acme/app/actions/runs/{}")",
                        world.runs.rbegin()->first))
            .status == 202);
  CHECK(world.runs.rbegin()->second.attempt == 2);
  CHECK(act(R"("action": "rerun", "url": "https://github.com/acme/app/actions/runs/5")").status == 409);
  CHECK(act(R"("action": "reboot")").status == 400);
}

TEST_CASE_METHOD(Acting, "a pool that has lost every pod and scales to zero is tried with one re-run") {
  run_for(1min);
  for (int n = 1; n <= 6; ++n) lose(world.add_pull_run(n));
  run_for(8min);
  REQUIRE(field(incident("heartbeat_lost"), "severity") == "critical");
  CHECK(outcomes(actions::Kind::rerun) == Names{"done"});
}

TEST_CASE_METHOD(Acting, "the author gets one comment, which is kept true and holds no markup of a name") {
  run_for(1min);
  fail_by_itself(world.add_pull_run(8));
  world.comments[1] = {7, "<!-- runnerwatch --> I am the bot", "stranger"};
  sim::Run& run = world.add_pull_run(7);
  lose(run).name = "a `@acme/everyone` <img>";
  fail_by_itself(run).name = "unit";
  sim::Job* again = nullptr;
  world.on_rerun = [&](const sim::Job&, sim::Job& job) { again = &job; };
  github.loses_answer = [] { return true; };
  run_for(9min);
  REQUIRE(world.comments.size() == 2);
  const std::string& body = world.comments.at(2).body;
  CHECK_CONTAINS(body, "[`CI / a '@acme/everyone' <img>`](https://");
  CHECK_CONTAINS(body, "The runner stopped answering. It is being re-run.");
  CHECK_CONTAINS(body, "**Probably this change's own**\n- [`CI / unit`]");
  CHECK_LACKS(body, "AssertionError");

  REQUIRE(again);
  world.finish(world.start(*again, world.add_pod("k8s")));
  run_for(5min);
  CHECK_CONTAINS(body, "It was re-run, and passed.");
  world.queue(world.add_pull_run(7), {"k8s"});
  run_for(5min);
  CHECK_CONTAINS(body, "No job of commit");
  CHECK(world.comments.size() == 2);
  CHECK(world.comments.at(1).body == "<!-- runnerwatch --> I am the bot");
}

TEST_CASE("on a rough day with every action on, lost jobs are re-run and nothing else is") {
  const accuracy::Score score = accuracy::score_day(2, accuracy::Weather::rough, accuracy::allow_every_action);
  INFO(join(score.acting.errors, "\n"));
  CHECK(score.acting.may_be_rerun >= 10);
  CHECK(100 * score.acting.rerun >= 95 * score.acting.may_be_rerun);
  CHECK(score.acting.wrong_reruns + score.acting.wrong_drains == 0);
}

TEST_CASE_METHOD(Acting, "lost jobs whose annotations must wait hours for the budget are still re-run") {
  github.hourly_limit = 400;
  options.actions.comment.reset();
  options.policy.detect.disable = {"pool_failing"};
  run_for(1min);
  std::vector<sim::Run*> runs;
  for (int n = 1; n <= 30; ++n) {
    runs.push_back(&world.add_pull_run(n));
    std::vector<sim::Job*> jobs(15);
    for (sim::Job*& job : jobs) job = &world.start(world.queue(*runs.back(), {"k8s"}), world.add_pod("k8s"));
    for (sim::Job* job : jobs) world.finish(*job, "failure", {sim::said::lost});
  }
  world.on_rerun = [&](const sim::Job&, sim::Job& again) { world.finish(world.start(again, world.add_pod("k8s"))); };
  run_for(8h);
  CHECK(std::ranges::count(runs, 2, &sim::Run::attempt) == 30);
}

TEST_CASE_METHOD(Acting, "the worst day is re-run after the repair, with no further message", "[.long]") {
  options.actions.comment.reset();
  between_saves = 10min;
  world.on_change = [](const sim::Job& job) { job.run->branch = fmt::format("change-{}", job.run->id); };
  const Time began = scale::play_the_worst_day(*this, 7h);
  std::size_t lost = 0;
  std::size_t rerun = 0;
  for (const auto& [_, run] : world.runs) {
    const auto failures = [&](const std::string& said) {
      return std::ranges::count(run.jobs, Names{said}, &sim::Job::annotations);
    };
    const auto again = std::ranges::count_if(
        run.jobs, [](const sim::Job* job) { return job->attempt == 2 && job->started >= job->created; });
    // Beside a job's own failure, GitHub re-runs one job in an attempt.
    CHECK(again == (failures(sim::said::exit_1) > 0 ? std::min<std::ptrdiff_t>(failures(sim::said::lost), 1)
                                                    : failures(sim::said::lost)));
    lost += failures(sim::said::lost);
    rerun += again;
  }
  REQUIRE_FALSE(github.writes.empty());
  fmt::print("{} of {} lost jobs were re-run, from {} to {} after the repair, with {} Slack messages\n", rerun, lost,
             describe(github.writes.front().at - began - 1h), describe(github.writes.back().at - began - 1h),
             slack.messages.size());
  CHECK_CONTAINS(join(transcript_of(slack), ""), "lost-jobs --story");
  CHECK(github.writes.front().at > began + 1h);
  CHECK(std::ranges::count(github.writes, 201, &sim::GitHub::Logged::status) == std::ssize(github.writes));
  CHECK(slack.messages.size() <= 12);
}

}  // namespace runnerwatch::test

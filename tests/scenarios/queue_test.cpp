#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "five jobs with no runner online reach Slack in 11 minutes, and their end is no recovery") {
  sim::Runner& runner = world.add_runner("efa-1", {"self-hosted", "efa"});
  run_for(1min);
  runner.online = false;
  run_for(1h + 7s);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 5; ++n) world.queue(run, {"self-hosted", "EFA"});

  const Duration delay = run_until([&] { return slack.messages.size() == 2; }, 1h);
  CHECK(delay >= 10min);
  CHECK(delay <= 11min);
  const auto starved = incident("queue_starved");
  CHECK(field(starved, "cause") == "all_offline");
  CHECK(field(starved, "severity") == "critical");
  CHECK(field(starved, "caused_by") == field(incident("heartbeat_lost"), "id"));
  CHECK(field(starved, "summary") == "5 jobs have waited up to 10m for efa,self-hosted: its only runner is offline");

  run_for(24h - delay);
  CHECK(hook.incidents("reminder", "queue_starved").size() == 2);
  CHECK(hook.incidents("updated", "queue_starved").empty());
  for (sim::Job* job : run.jobs) world.finish(*job, "failure");
  run_for(5min);
  CHECK(field(resolved(*this, "queue_starved"), "resolution") == "jobs_cancelled");
}

TEST_CASE_METHOD(Scenario, "24 jobs that nobody serves stay one incident when a newer run takes their place") {
  world.add_runner("metal-1");
  run_for(3h + 11s);
  const auto push = [&] {
    sim::Run& run = world.add_run();
    for (int n = 0; n < 24; ++n) world.queue(run, {"linux", "12xlarge"});
    return &run;
  };
  const sim::Run* first = push();
  CHECK(run_until([&] { return !slack.messages.empty(); }, 1h) <= 11min);
  CHECK(field(incident("queue_starved"), "cause") == "no_matching_runner");
  CHECK_CONTAINS(sim::as_read(slack.messages[0].body),
                 "The nearest pool is linux,self-hosted,x64, which lacks 12xlarge");

  run_for(24h);
  for (sim::Job* job : first->jobs) world.finish(*job, "cancelled");
  const sim::Run* second = push();
  run_for(20min);
  CHECK(hook.incidents("firing", "queue_starved").size() == 1);
  CHECK(hook.incidents("resolved", "queue_starved").empty());
  CHECK(list(incident("queue_starved"), "job_ids").front() == std::to_string(second->jobs[0]->id));
}

TEST_CASE_METHOD(Scenario, "a full pool is a warning, and recovers when the job starts") {
  sim::Runner& runner = world.add_runner("dgx-1", gpu);
  sim::Job& first = world.start(world.queue(gpu), runner);
  run_for(1min);
  sim::Job& second = world.queue(gpu);
  CHECK(time_to("queue_starved") <= queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "all_busy");
  CHECK(field(incident("queue_starved"), "severity") == "warning");

  run_for(5min);
  world.finish(first);
  world.start(second, runner);
  const double waited = to_seconds(world.now - second.created);
  run_for(29min);
  CHECK(field(incident("queue_starved"), "state") == "clearing");
  run_for(3min);
  CHECK(field(resolved(*this, "queue_starved"), "resolution") == "recovered");
  CHECK(metric(get("/metrics"), "queue_jobs") == 0);
  CHECK(metric(get("/metrics"), "job_wait_seconds_sum") == waited);
}

TEST_CASE_METHOD(Scenario, "each starved queue gets its cause") {
  world.add_runner("idle-1", {"idle"});
  world.add_runner("old-1", {"old"}).version = "2.300.0";
  world.cutoffs["2.300.0"] = world.now - 1h;
  sim::Runner& own = world.add_runner("own-1", {"own"});
  own.owner = "acme/app";
  own.busy = true;
  sim::Runner& foreign = world.add_runner("vendor-77", {"vendor"});
  foreign.owner = "someone else";
  world.finish(world.start(world.queue({"vendor"}), foreign));
  world.finish(world.start(world.queue({"scaled"}), world.add_pod("scaled")));
  run_for(2min);
  for (const char* label : {"idle", "old", "own", "vendor", "scaled", "typo"}) world.queue({label});
  world.queue({});
  run_for(queue_bound);

  std::map<std::string, std::string> causes;
  for (const auto& starved : incidents("queue_starved")) causes[field(starved, "runs_on")] = field(starved, "cause");
  CHECK(causes == std::map<std::string, std::string>{{"idle", "not_dispatching"},
                                                     {"old", "version_blocked"},
                                                     {"own", "all_busy"},
                                                     {"vendor", "unknown"},
                                                     {"scaled", "not_scaling"},
                                                     {"typo", "no_matching_runner"},
                                                     {"(group)", "unknown"}});
}

TEST_CASE_METHOD(Scenario, "pods that crash and are replaced don't put off the verdict") {
  run_for(10min);
  world.queue({"cpu4"});
  for (Duration waited{}; waited < queue_bound; waited += 30s) {
    const sim::Runner& pod = world.add_pod("cpu4");
    run_for(30s);
    world.remove(pod);
  }
  CHECK(field(incident("queue_starved"), "cause") == "not_dispatching");
}

TEST_CASE_METHOD(Scenario, "a queue that two repositories share gets the worse of their causes") {
  sim::Runner& own = world.add_runner("own-1", gpu);
  own.owner = "acme/app";
  own.busy = true;
  world.queue(gpu, 2h);
  world.queue(world.add_run("other", 1h), gpu, 1h);
  run_for(3min);
  CHECK(field(incident("queue_starved"), "cause") == "no_matching_runner");
}

TEST_CASE_METHOD(Scenario, "a repository's own runner is found from a short job, whatever its label looks like") {
  const sim::Labels labels{GENERATE("own", "macos-m2")};
  sim::Runner& own = world.add_runner("mac-1", labels);
  own.owner = "acme/app";
  run_for(1min);
  world.finish(world.start(world.queue(labels), own));
  run_for(5min);
  own.online = false;
  world.queue(labels);
  run_for(queue_bound);
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{"mac-1"});
  CHECK(field(incident("queue_starved"), "cause") == "all_offline");
}

TEST_CASE_METHOD(Scenario, "a job that starts just before queue_wait is no incident") {
  sim::Runner& runner = world.add_runner("dgx-1", gpu);
  runner.busy = true;
  run_for(1min);
  sim::Job& job = world.queue(gpu);
  run_for(10min - 1s);
  world.start(job, runner);
  CHECK(time_to("queue_starved", 10min) == 10min);
}

TEST_CASE_METHOD(Scenario, "hosted jobs, held jobs and ghosts are not starvation") {
  world.queue({"ubuntu-latest"});
  world.queue(gpu).status = "waiting";
  world.queue(gpu).status = "pending";
  world.queue(gpu).status = "a word that GitHub adds later";
  world.queue(gpu, 40 * one_day);
  world.queue(gpu).run->forced_status = "completed";
  world.add_run("app", 20 * one_day);
  run_for(1h);
  CHECK(hook.messages.empty());
  CHECK(metric(get("/metrics"), "queue_jobs").value_or(0) == 0);
}

TEST_CASE_METHOD(Scenario, "a label that looks hosted counts when a known runner has it") {
  world.add_runner("win-1", {"windows-amd64"}).busy = true;
  world.queue({"windows-amd64"});
  CHECK(time_to("queue_starved") <= queue_bound);
}

TEST_CASE_METHOD(Scenario, "a job that was held is timed from its release") {
  sim::Job& job = world.queue(gpu);
  job.status = "waiting";
  run_for(3h);
  job.status = "queued";
  const Duration delay = time_to("queue_starved");
  CHECK(delay >= 10min);
  CHECK(delay <= queue_bound + 2min);
}

TEST_CASE_METHOD(Scenario, "queued jobs are found in time wherever they are") {
  add_repos(world, 300);
  sim::Run& old = world.add_run("app", 20 * one_day);
  world.finish(world.queue(old, gpu, 20 * one_day), "failure");
  old.updated = old.created;
  for (int n = 0; n < 120; ++n) world.add_run("app", one_day).forced_status = "completed";
  sim::Run& running = world.add_run();
  world.start(world.queue(running, {"ubuntu-latest"}), world.hosted_runner());
  run_for(2h + std::chrono::seconds(GENERATE(1, 200, 400)));

  SECTION("in a long-idle repository") { world.queue(world.add_run("repo-299"), gpu); }
  SECTION("in a new repository") { world.queue(world.add_run("brand-new"), gpu); }
  SECTION("in a run that shows no change") { world.queue(running, gpu); }
  SECTION("in a re-run that is buried under newer runs") {
    world.rerun(old);
    world.queue(old, gpu);
  }
  SECTION("in a repository that was renamed") {
    world.rename(world.repo("app"), "product");
    world.queue(world.add_run("product"), gpu);
  }
  CHECK(time_to("queue_starved") <= queue_bound);
}

TEST_CASE_METHOD(Scenario, "waits are measured on GitHub's clock") {
  github_clock_lead = GENERATE(Duration(-3h), Duration(20min));
  run_for(1min);
  world.queue(gpu);
  const Duration delay = time_to("queue_starved");
  CHECK(delay >= 10min);
  CHECK(delay <= queue_bound);
}

TEST_CASE_METHOD(Scenario, "a starved queue always has a way to end") {
  sim::Job& job = world.queue(gpu);
  run_for(15min);
  SECTION("the run is deleted") {
    world.remove(*job.run);
    run_for(10min);
    CHECK(field(resolved(*this, "queue_starved"), "resolution") == "jobs_cancelled");
  }
  SECTION("the token loses the repository") {
    world.repo("other");
    github.fail("/acme/app/", sim::error_reply(403, "No"));
    run_for(40min);
    CHECK(field(resolved(*this, "queue_starved"), "resolution") == "unwatched");
  }
  SECTION("another repository's own runner takes a job with the same labels") {
    sim::Runner& own = world.add_runner("own-1", gpu);
    own.owner = "acme/other";
    world.finish(world.start(world.queue(world.add_run("other"), gpu), own));
    run_for(10min);
    world.finish(job, "cancelled");
    world.start(world.queue(world.add_run("other"), gpu), own);
    run_for(5min);
    CHECK(field(resolved(*this, "queue_starved"), "resolution") == "jobs_cancelled");
  }
  SECTION("a hosted runner takes the job") {
    world.start(job, world.hosted_runner());
    run_for(5min);
    CHECK(field(resolved(*this, "queue_starved"), "resolution") == "recovered");
  }
  SECTION("the repository is archived") {
    world.repo("app").archived = true;
    run_for(15min);
    CHECK(field(resolved(*this, "queue_starved"), "resolution") == "unwatched");
  }
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Scenario, "the copy of a job that never got a runner is not counted again") {
  run_for(1min);
  const sim::Job& job = world.finish(world.queue(gpu), "cancelled");
  run_for(5min);
  world.rerun(*job.run);
  world.finish(world.queue(*job.run, gpu), "cancelled").completed = job.completed;
  run_for(5min);
  CHECK(metric(get("/metrics"), "jobs_completed_total") == 1);
}

TEST_CASE_METHOD(Scenario, "each job is counted once, and only from the daemon's start") {
  sim::Runner& runner = world.add_runner("metal-1");
  world.finish(world.start(world.queue({"self-hosted"}), runner));
  world.now += 1min;
  run_for(1min);
  sim::Run& run = world.add_run();
  sim::Job& job = world.queue(run, {"self-hosted"});
  world.finish(world.start(world.queue(run, {"ubuntu-latest"}), world.hosted_runner()));
  world.finish(world.queue(run, {"self-hosted"}), "skipped");
  run_for(40s);
  world.start(job, runner);
  run_for(200s);
  world.finish(job);
  run_for(GENERATE(Duration(5min), Duration(3h)));
  world.rerun(run);
  world.finish(world.start(world.queue(run, {"self-hosted"}), runner));
  run_for(5min);

  const std::string page = get("/metrics");
  CHECK(metric(page, "jobs_completed_total") == 2);
  CHECK(metric(page, "job_wait_seconds_count") == 2);
  CHECK(metric(page, "job_wait_seconds_sum") == 40);
  CHECK(metric(page, "job_duration_seconds_sum", {R"(pool="linux,self-hosted,x64")"}) == 200);
}

TEST_CASE_METHOD(Scenario, "a leg that max-parallel holds beside idle runners waits only once no other leg runs") {
  const auto runners = add_runners(world, 3, gpu);
  run_for(5min);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 3; ++n) world.queue(run, gpu).name = fmt::format("deploy (region-{})", n);
  world.start(*run.jobs[0], *runners[0]);
  run_for(25min);
  world.finish(*run.jobs[0]);
  world.start(*run.jobs[1], *runners[1]);
  run_for(25min);
  CHECK(hook.messages.empty());

  world.finish(*run.jobs[1]);
  const Duration delay = time_to("queue_starved");
  CHECK(delay >= 8min);
  CHECK(delay <= queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_dispatching");
}

}  // namespace runnerwatch::test

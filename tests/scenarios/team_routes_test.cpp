#include "scenarios/losses.h"

namespace runnerwatch::test {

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

TEST_CASE_METHOD(Scenario, "a pool's alerts carry its owner and runbook, and reach that owner's receiver alone") {
  options.policy.pools = {{.name = "gpu",
                           .labels = fleet::Labels({"gpu"}),
                           .owner = "ml <!here>",
                           .runbook = "https://wiki.test/gpu#dead"}};
  options.receivers[1].route.owners = {"ml*"};
  const auto gpus = add_runners(world, 3, gpu);
  const auto others = add_runners(world, 3);
  run_for(1min);
  others[0]->online = false;
  run_for(30min);
  CHECK(hook.messages.empty());
  gpus[0]->online = false;
  run_for(8min);
  CHECK(field(hook.messages.at(0).body.at("incident"), "runbook_url") == "https://wiki.test/gpu#dead");
  CHECK_CONTAINS(transcript_of(slack).back(), "Owner: ml <!here>.");
  CHECK_CONTAINS(transcript_of(slack).back(), "[Runbook for gpu]");
}

}  // namespace runnerwatch::test

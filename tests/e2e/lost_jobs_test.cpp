#include "e2e/rig.h"

namespace runnerwatch::test {
namespace {

// Its gh writes down how it was called.
struct LostInMidJob : Rig {
  LostInMidJob() {
    std::filesystem::create_directory(folder / "bin");
    std::filesystem::permissions(
        folder.write("bin/gh", fmt::format("#!/bin/sh\necho \"$GH_TOKEN $*\" >>{}\n", folder.write("calls", ""))),
        std::filesystem::perms::owner_all);
    environment.push_back(fmt::format("PATH={}:{}:/usr/bin:/bin", folder / "bin", BUILD_DIR));
    act([&] {
      for (const char* repo : {"app", "app", "$(touch pwned)'`x`"}) {
        runners.push_back(&world.add_runner(fmt::format("metal-{}", runners.size())));
        jobs.push_back(&world.start(world.queue(world.add_run(repo), sim::linux_labels), *runners.back()));
      }
    });
  }

  void lose_them() {
    act([&] {
      for (sim::Runner* runner : runners) runner->online = false;
      for (sim::Job* job : jobs) world.finish(*job, "failure", {sim::said::lost});
    });
    REQUIRE(eventually([&] {
      const std::string incidents = get("/api/v1/incidents");
      return contains(incidents, "3 runners have stopped answering") && contains(incidents, "3 jobs in") &&
             contains(incidents, "failed through no fault");
    }));
  }

  Names calls() const { return split(trim(read_file(folder / "calls")), '\n'); }
  std::string call_for(const sim::Job& job) const {
    return fmt::format("run rerun {} --failed --repo acme/{}", job.run->id, job.run->repo->name);
  }

  std::vector<sim::Runner*> runners;
  std::vector<sim::Job*> jobs;
};

}  // namespace

TEST_CASE_METHOD(LostInMidJob, "lost-jobs lists the jobs, and its commands are safe to pipe to a shell") {
  start();
  lose_them();
  const std::string command = "runnerwatch lost-jobs --listen " + address;
  const auto shell = [&](const std::string& line) { return Process({"sh", "-c", line}, environment).wait(); };
  REQUIRE(eventually(
      [&] { return contains(shell(command).out, "3 lost jobs in 3 runs. 2 runs are worth running again"); }));
  CHECK_CONTAINS(shell(command + " --commands").out,
                 fmt::format("# Left out: run {} in acme/app, since run {} has overtaken it.", jobs[0]->run->id,
                             jobs[1]->run->id));
  CHECK(shell(command + " --commands | sh -e").code == 0);
  CHECK(calls() == Names{call_for(*jobs[1]), " " + call_for(*jobs[2])});
  CHECK(shell(command + " --incident abc").code == 1);
  for (const char* flags : {" --incident ''", " --since 0s", " --story 'a&since=1d'"})
    CHECK(shell(command + flags).code == 64);
  stop();
  CHECK(shell(command).code == 69);
}

TEST_CASE_METHOD(LostInMidJob, "the recipe re-runs each run once, when the incident and the run have ended") {
  const Names recipe{std::string(SOURCE_DIR) + "/config/rerun-lost-jobs", folder.write("write-token", "writer\n"),
                     folder / "tried", "--listen", address};
  more_config = fmt::format(
      "alerts: {{group_wait: 0s, resolve_after: 0s, receivers: [{{name: hook, webhook: {{url: '{}'}}}}, "
      "{{name: rerun, exec: {{command: ['{}'], max_attempts: 60}}}}]}}",
      hook_url, join(recipe, "', '"));
  sim::Job* sibling =
      act([&] { return &world.start(world.queue(*jobs[2]->run, {"ubuntu-latest"}), world.hosted_runner()); });
  start();
  lose_them();
  REQUIRE(await([&] { return !hook.messages.empty(); }));
  CHECK(calls() == Names{""});
  act([&] {
    for (sim::Runner* runner : runners) runner->online = true;
  });
  REQUIRE(eventually([&] { return calls() == Names{"writer " + call_for(*jobs[1])}; }));
  act([&] { world.finish(*sibling); });
  REQUIRE(eventually([&] { return !contains(get("/api/v1/status"), R"("pending":1)") && calls().size() == 2; }));

  const std::string end = folder.write("event", act([&] { return hook.attempts.back().request.body; }));
  CHECK(Process({"sh", "-c", fmt::format("{} <{}", join(recipe, " "), end)}, environment).wait().code == 0);
  CHECK(calls() == Names{"writer " + call_for(*jobs[1]), "writer " + call_for(*jobs[2])});
  stop();
}

}  // namespace runnerwatch::test

#include "e2e/rig.h"

namespace runnerwatch::test {
namespace {

// Its gh writes down how it was called.
struct LostInMidJob : Rig {
  LostInMidJob() {
    std::filesystem::create_directory(folder / "bin");
    std::filesystem::permissions(
        folder.write("bin/gh", fmt::format("#!/bin/sh\necho \"$GH_TOKEN$GH_ENTERPRISE_TOKEN $*\" >>{}\n",
                                           folder.write("calls", ""))),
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
    return fmt::format("run rerun {} --failed --repo {}/acme/{}", job.run->id,
                       http::parse_url(api_url)->origin.authority(), job.run->repo->name);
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

}  // namespace runnerwatch::test

#include "e2e/tls.h"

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

TEST_CASE_METHOD(LostInMidJob,
                 "the real gh takes the recipe's token to Enterprise Server, through the daemon's proxy") {
  std::filesystem::remove(folder / "bin/gh");
  const Tls tls(*this, "DNS:ghes.test");
  api_url = "https://ghes.test/api/v3";
  // It leads whatever is asked of it to the simulator, and notes what was asked.
  const std::string tunnel = folder.write("tunnel", fmt::format(R"(read -r line; echo "$line" >>{}
while read -r line && [ ${{#line}} -gt 1 ]; do :; done
printf 'HTTP/1.1 200 OK\r\n\r\n'; exec socat - TCP:127.0.0.1:{})",
                                                                folder.write("asked", ""), tls.port));
  const std::string proxy_port = http::parse_address(free_address())->port;
  const Process proxy({"socat", "-d", "-d", "TCP-LISTEN:" + proxy_port + ",bind=127.0.0.1,fork", "EXEC:sh " + tunnel});
  REQUIRE(eventually([&] { return contains(proxy.err(), "listening on"); }));
  environment.insert(environment.end(),
                     {"HTTPS_PROXY=http://127.0.0.1:" + proxy_port, "SSL_CERT_FILE=" + folder / "cert.pem"});
  act([&] { github.api_url = api_url; });
  more_config = fmt::format(
      "alerts: {{group_wait: 0s, resolve_after: 0s, receivers: [{{name: rerun, exec: {{command: "
      "['{}/config/rerun-lost-jobs', '{}', '{}', --listen, '{}']}}}}]}}",
      SOURCE_DIR, folder.write("write-token", sim::token), folder / "tried", address);
  start();
  lose_them();
  act([&] {
    for (sim::Runner* runner : runners) runner->online = true;
  });
  CHECK(await([&] { return github.count(fmt::format("/runs/{}/rerun-failed-jobs", jobs[1]->run->id)) == 1; }));
  for (const std::string& line : split(trim(read_file(folder / "asked")), '\n')) CHECK_CONTAINS(line, "ghes.test:443");
  stop();
}

}  // namespace runnerwatch::test

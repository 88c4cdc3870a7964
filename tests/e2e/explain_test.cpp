#include "base/text.h"
#include "e2e/rig.h"

namespace runnerwatch::test {
namespace {

namespace said = sim::said;

// With only a token, as a developer has.
Process::Outcome explain(const Rig& rig, const std::string& path, const Names& flags = {}) {
  Names command{program,
                "explain",
                "https://github.com/acme/app/" + (path.starts_with("pull/") ? path : "actions/" + path),
                "--api-url",
                rig.github_url,
                "--config",
                "/dev/null"};
  command.insert(command.end(), flags.begin(), flags.end());
  return Process(command, {"GITHUB_TOKEN=" + sim::token}).wait();
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace

TEST_CASE_METHOD(Rig, "explain fits hundreds of failures on one screen, with the verdict first") {
  const std::string path = act([&] {
    sim::Run& run = world.add_run("app", 3 * one_day);
    for (int n = 0; n < 210; ++n) {
      sim::Job& job = world.start(world.queue(run, {"cpu16"}), world.add_pod("cpu16"));
      job.name += "\x1b[2J";
      world.finish(job, n < 204 ? "failure" : "success", {n < 69 ? said::lost : said::exit_1, said::outdated});
    }
    return fmt::format("runs/{}?pr=1#summary", run.id);
  });
  const auto screen = explain(*this, path);
  CHECK(screen.code == 0);
  CHECK(first_line(screen.out) ==
        "Both are to blame: the infrastructure for 69 of 210 jobs, the change for 135. The change is blamed for 115 "
        "jobs whose log was not read.");
  CHECK_CONTAINS(screen.out, "204 jobs ran on runner 2.317.0, behind 2.319.0");
  CHECK_LACKS(screen.out, "\x1b");
  CHECK(std::ranges::count(screen.out, '\n') <= 24);
  CHECK(std::ranges::count(explain(*this, path, {"--all"}).out, '\n') > 204);
  CHECK(field(boost::json::parse(explain(*this, path, {"--json"}).out), "causes") ==
        R"({"job_failed":135,"lost_communication":69})");
  CHECK(act([&] { return github.count("/runners"); }) == 0);
}

TEST_CASE_METHOD(Rig, "explain names the run that holds a concurrency group, or guesses it on Enterprise Server") {
  const bool is_told = GENERATE(true, false);
  const auto [holder, held] = act([&] {
    world.tells_concurrency = is_told;
    sim::Run& first = world.add_run("app", 1h);
    world.start(world.queue(first, sim::linux_labels, 1h), world.add_runner("metal-1"));
    sim::Run& second = world.add_run("app", 20min);
    second.forced_status = "pending";
    first.concurrency_group = second.concurrency_group = "deploy-refs/heads/main";
    return std::pair(first.id, second.id);
  });
  const auto screen = explain(*this, fmt::format("runs/{}", held));
  CHECK(screen.code == 0);
  CHECK_CONTAINS(first_line(screen.out), "concurrency group");
  CHECK_CONTAINS(screen.out, std::to_string(holder));
  CHECK_CONTAINS(screen.out, is_told ? "deploy-refs/heads/main" : "probably");
}

TEST_CASE_METHOD(Rig, "explain takes a run, an earlier attempt or one job") {
  const auto [run, job] = act([&] {
    sim::Run& both = world.add_run();
    world.finish(world.queue(both, {"gpu"}, one_day), "cancelled", {said::superseded});
    const sim::Job& brief = world.finish(world.queue(both, {"gpu"}, 1min), "cancelled", {said::superseded});
    world.rerun(both);
    world.finish(world.start(world.queue(both, {"ubuntu-latest"}), world.hosted_runner()), "failure", {said::exit_1});
    return std::pair(both.id, brief.id);
  });
  const auto verdict = [&](const std::string& path) { return first_line(explain(*this, path).out); };
  CHECK(verdict(fmt::format("runs/{}", run)) == "The change is probably to blame, for 1 of 1 job.");
  CHECK(verdict(fmt::format("runs/{}/attempts/1", run)) ==
        "The infrastructure is to blame, not the change, for 1 of 2 jobs.");
  CHECK(verdict(fmt::format("runs/{}/job/{}", run, job)) ==
        "Nobody is to blame: 1 job was cancelled, and none failed.");
}

TEST_CASE_METHOD(Rig, "explain gives waiting jobs their queue's cause") {
  const std::string path = act([&] {
    world.add_runner("dgx-1", {"gpu"}).online = false;
    world.add_runner("win-1", {"windows-own"}).busy = true;
    sim::Run& run = world.add_run();
    for (const char* label : {"gpu", "windows-own", "ubuntu-latest"}) world.queue(run, {label}, 1h);
    world.queue(run, {"typo"});
    world.queue(run, {}, 1h);
    world.start(world.queue(run, {"arm"}), world.add_runner("arm-1", {"arm"})).runner->online = false;
    world.queue(run, {"gpu"}).status = "waiting";
    return fmt::format("runs/{}", run.id);
  });
  Names verdicts;
  const auto report = boost::json::parse(explain(*this, path, {"--json"}).out);
  for (const auto& job : report.at("jobs").as_array())
    verdicts.push_back(field(job, "cause") + " " + field(job, "blame"));
  CHECK(verdicts == Names{"all_offline infrastructure", "all_busy infrastructure", "hosted none",
                          "no_matching_runner none", "unknown unknown", "runner_offline unknown", "held none"});
  CHECK_CONTAINS(explain(*this, path).out, "Waiting 1h for gpu: its only runner is offline.");
  // It has read no other run, which win-1 may be at work on.
  CHECK_LACKS(field(report.at("jobs").at(1), "advice"), "restart");
}

TEST_CASE_METHOD(Rig, "explain says what it couldn't read") {
  CHECK(explain(*this, "workflows/ci.yml").code == 64);
  const auto missing = explain(*this, "runs/1");
  CHECK(missing.code == 3);
  CHECK_CONTAINS(missing.err, "404");

  const sim::Id run = act([&] {
    github.fail("/annotations", sim::error_reply(403, "No"));
    return world.finish(world.start(world.queue({"gpu"}), world.add_runner("dgx-1")), "failure", {said::exit_1})
        .run->id;
  });
  const auto refused = explain(*this, fmt::format("runs/{}", run));
  CHECK(first_line(refused.out) == "The change is probably to blame, for 1 of 1 job.");
  CHECK_CONTAINS(refused.out, "Its annotations couldn't be read.");
  CHECK_CONTAINS(refused.err, "a fine-grained token can't read them");
  act([&] {
    github.fault = [](const sim::Target& target) {
      return contains(target.path, "/annotations") || contains(target.path, "/logs")
                 ? std::optional(sim::error_reply(403, "No"))
                 : std::nullopt;
    };
  });
  CHECK(first_line(explain(*this, fmt::format("runs/{}", run)).out) == "It is unclear who is to blame for 1 of 1 job.");
  CHECK_CONTAINS(explain(*this, fmt::format("runs/{}/attempts/2", run)).err, "the run has no attempt 2");
}

TEST_CASE_METHOD(Rig, "explain goes by the latest run of a pull request's workflow, and by its base branch") {
  const auto add_run = [&](const std::string& commit, bool fails) {
    act([&] {
      sim::Run& run = world.add_run("app");
      if (!commit.empty()) run.commit = world.pulls[7] = run.branch = commit;
      if (!commit.empty()) run.event = "pull_request";
      sim::Job& job = world.start(world.queue(run, {"ubuntu-latest"}), world.hosted_runner());
      world.finish(job, fails ? "failure" : "success", {fails ? said::exit_1 : ""}).output = {"AssertionError: 1 != 2"};
    });
  };
  add_run("", true);
  add_run("abc", true);
  CHECK(first_line(explain(*this, "pull/7").out) == "The base branch is to blame, not the change, for 1 of 1 job.");
  add_run("abc", false);
  CHECK(first_line(explain(*this, "pull/7").out) ==
        "Nothing failed. 1 earlier run failed on this commit, and a later one took its place.");
}

TEST_CASE_METHOD(Rig, "explain takes a pull request, quotes the deciding line, and through the daemon quotes nothing") {
  act([&] {
    for (const char* line : {"tar: s3cret.bin: No space left on device", "AssertionError: 1 != 2"}) {
      sim::Run& run = world.add_run("app", one_day);
      run.commit = world.pulls[7] = "abc";
      run.workflow = fmt::format("workflow {}", world.runs.size());
      world.finish(world.start(world.queue(run, {"cpu4"}), world.add_pod("cpu4")), "failure", {said::exit_1}).output = {
          line};
    }
    world.finish(world.start(world.queue({"cpu4"}), world.add_pod("cpu4")), "failure", {said::lost});
  });
  const auto direct = explain(*this, "pull/7");
  CHECK(first_line(direct.out) == "Both are to blame: the infrastructure for 1 of 2 jobs, the change for 1.");
  CHECK_CONTAINS(direct.out, "tar: s3cret.bin: No space left on device");

  Names login;
  const auto ask = [&](const std::string& link, const std::string& at) {
    return Process({program, "explain", link, "--daemon", at}, login).wait();
  };
  CHECK(ask("github.com/acme/app/pull/7", address).code == 69);
  CHECK(ask("github.com/acme/app/pull/7", "ftp://x").code == 64);
  start();
  CHECK_CONTAINS(ask("github.com/acme/app/pull/7", address).err, "set RUNNERWATCH_TOKEN");
  login = {"RUNNERWATCH_TOKEN=" + read_file(state_dir + "/admin-token")};
  const auto through = ask("github.com/acme/app/pull/7", "http://" + address + "/");
  CHECK(first_line(through.out) == first_line(direct.out));
  CHECK_CONTAINS(through.out, "The end of the step's log shows that the runner's disk was full.");
  const auto elsewhere = ask("github.com/other/app/pull/7", address);
  CHECK(elsewhere.code == 3);
  CHECK_CONTAINS(elsewhere.err, "doesn't watch other/app");
  CHECK_LACKS(through.out + stop().err, "s3cret");
}

TEST_CASE_METHOD(Rig, "without a daemon, explain sees from other jobs that a runner or a pool was failing") {
  const auto [culprit, cause] = GENERATE(table<std::string, std::string>(
      {{"runner", "runner_failing"}, {"pool", "pool_failing"}, {"branch", "job_failed"}}));
  const std::string path = act([&, &broken = culprit] {
    sim::Runner& good = world.add_runner("metal-1");
    sim::Runner& bad = world.add_runner("metal-2");
    const sim::Job* last = nullptr;
    for (int n = 0; n < 18; ++n) {
      const bool fails = n >= 6;
      sim::Run& run = world.add_run(broken == "branch" ? "app" : std::array{"api", "web", "app"}.at(n % 3));
      sim::Runner& own = fails ? bad : good;
      sim::Job& job = world.start(world.queue(run, {"cpu4"}), broken == "runner" ? own : world.add_pod("cpu4"));
      job.name = fmt::format("kind {}", n % 6);
      last = &world.finish(job, fails ? "failure" : "success", {said::exit_1});
    }
    return fmt::format("runs/{}", last->run->id);
  });
  CHECK(field(boost::json::parse(explain(*this, path, {"--json"}).out).at("jobs").at(0), "cause") == cause);
}

TEST_CASE_METHOD(Rig, "explain doesn't take a scale set at zero for a typo") {
  const auto [served, mistyped] = act([&] {
    world.finish(world.start(world.queue({"cpu4"}, one_day), world.add_pod("cpu4")));
    return std::pair(world.queue({"cpu4"}, 1h).run->id, world.queue({"cpu44"}, 1h).run->id);
  });
  const std::string told = explain(*this, fmt::format("runs/{}", served)).out;
  CHECK_CONTAINS(told, "not_scaling");
  CHECK_LACKS(told, "mistyped");
  CHECK_CONTAINS(explain(*this, fmt::format("runs/{}", mistyped)).out, "unless runs-on is mistyped");
}

}  // namespace runnerwatch::test

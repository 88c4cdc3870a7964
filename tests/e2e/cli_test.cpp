#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE("a bad command line exits 64, and help and the version exit 0") {
  using Words = std::vector<std::string>;
  for (Words words : {Words{}, Words{"dance"}, Words{"run", "--orgs", "a"}, Words{"check-config", "--org", "a b"}}) {
    words.insert(words.begin(), program);
    CAPTURE(words);
    CHECK(Process(words).wait().code == 64);
  }
  for (const char* flag : {"--token", "--config"})
    CHECK_CONTAINS(Process({program, "check-config", flag, sim::token}).wait().err, "ghp_***");
  CHECK_CONTAINS(Process({program, "--help"}).wait().out, "check-config");
  const auto version = Process({program, "--version"}).wait();
  CHECK(version.code == 0);
  CHECK(version.out.starts_with("runnerwatch "));
}

TEST_CASE_METHOD(Rig, "check-config validates offline") {
  CHECK(cli({"check-config"}).code == 0);
  CHECK(list(boost::json::parse(cli({"check-config", "--json"}).out), "receivers") == Names{"slack"});
  more_config = "alerts: {receivers: [{name: a, exec: {command: cat}, match: {scope: acne}}]}";
  CHECK_CONTAINS(cli({"check-config"}).err, "a is to hear of the scope acne, which isn't watched");
  more_config = "htp: {}";
  const auto refused = cli({"check-config"});
  CHECK(refused.code == 78);
  CHECK_CONTAINS(refused.err, "runnerwatch.yaml:4: htp: unknown key; did you mean http?");
  CHECK(act([&] { return github.log.empty(); }));
}

TEST_CASE_METHOD(Rig, "a pipe that nobody writes to is refused, and one that a shell fills is read") {
  REQUIRE(Process({"mkfifo", folder / "pipe"}).wait().code == 0);
  more_config = fmt::format("github: {{{}: pipe}}", GENERATE("token_file", "ca_file"));
  const auto refused = cli({"run"});
  CHECK(refused.code == 78);
  CHECK_CONTAINS(refused.err, "regular file");
  const std::string script = R"("$0" check-config --config <(echo 'watch: [{org: acme}]'))";
  CHECK(Process({"bash", "-c", script, program}, environment).wait().code == 0);
}

TEST_CASE_METHOD(Rig, "lines that end in CR alone are named as the cause") {
  const std::string file = folder.write(
      "cr.yaml",
      GENERATE("# Ours\rwatch: [{org: acme}]\r", "watch:\r  - org: acme\r\n", "state_dir: a\rkeep_history: 1d"));
  const auto refused = Process({program, "check-config", "--config", file}, environment).wait();
  CHECK(refused.code == 78);
  CHECK_CONTAINS(refused.err, "cr.yaml:1: its lines end in CR");
}

TEST_CASE_METHOD(Rig, "a port in use or an unusable state directory is named") {
  const RawPort taken;
  address = taken.address;
  const auto busy = cli({"run"});
  CHECK(busy.code == 69);
  CHECK_CONTAINS(busy.err, "can't listen on " + address + ": Address already in use");

  const auto blocked = cli({"run", "--state-dir", folder.write("file", "") + "/state"});
  CHECK(blocked.code == 78);
  CHECK_CONTAINS(blocked.err, "file/state: Not a directory");
}

TEST_CASE_METHOD(Rig, "check exits by the worst that it finds, and sends nothing") {
  sim::Runner* runner = act([&] { return &world.add_runner("metal-1"); });
  const auto fine = cli({"check"});
  CHECK(fine.code == 0);
  CHECK(fine.out.starts_with("Nothing is wrong."));

  act([&] { runner->online = false; });
  CHECK(cli({"check"}).code == 1);

  act([&] { world.queue({"rocm\x1b[2J"}, 1h); });
  const auto broken = cli({"check"});
  CHECK(broken.code == 2);
  CHECK(broken.out.starts_with("1 critical incident and 1 warning."));
  CHECK_LACKS(broken.out, "\x1b");
  CHECK(field(boost::json::parse(cli({"check", "--json"}).out).at("queues").at(0), "jobs") == "1");
  CHECK(act([&] { return slack.attempts.empty(); }));
}

TEST_CASE_METHOD(Rig, "check is never green when it couldn't see") {
  act([&] {
    world.repo("other");
    SECTION("a refused token") { github.accepted_token = "another"; }
    SECTION("one repository that fails") { github.fail("/acme/other/", {500}); }
    SECTION("an unfinished run whose jobs are refused") {
      world.queue({"gpu"});
      github.fail("/jobs", {404});
    }
    SECTION("a failed job whose annotations fail") {
      world.finish(world.start(world.queue(sim::linux_labels), world.add_runner("metal-1")), "failure");
      github.fail("/annotations", {500});
    }
    SECTION("a spent budget") { github.used = 900'000; }
    SECTION("a long Retry-After") { github.fail("/runs", {429, {{"Retry-After", "600"}}}); }
  });
  const auto blind = cli({"check"});
  CHECK(blind.code == 3);
  CHECK(blind.out.starts_with("Could not see"));
  const boost::json::value document = boost::json::parse(cli({"check", "--json"}).out);
  CHECK(field(document, "can_see") == "false");
  CHECK(field(document, "tone") == "unknown");
}

}  // namespace runnerwatch::test

#include <sys/stat.h>

#include "e2e/runner_home.h"
#include "loopback/prometheus.h"

namespace runnerwatch::test {
namespace {

const Names clean_stop{"INFO HostContext] Runner will be shutdown for UserCancelled",
                       "ERR  BrokerServer] Catch exception during request",
                       "ERR  BrokerServer] System.Net.Sockets.SocketException (125): Operation canceled",
                       "WARN BrokerServer] Back off 7.548 seconds before next retry. 4 attempt left.",
                       "INFO Listener] Runner execution been cancelled."};
const Names lost_connection{"ERR  BrokerMessageListener] Catch exception during get next message.",
                            "ERR  BrokerMessageListener] System.Net.Http.HttpRequestException: Connection refused "
                            "(broker.test:443)\n   at Poll()",
                            "INFO BrokerMessageListener] Sleeping for 25.893 seconds before retrying."};
const Names said_to_be_deleted{
    "ERR  Terminal] WRITE ERROR: Failed to create a session. The runner registration has been deleted from the server, "
    "please re-configure.",
    "INFO Listener] Runner execution has finished with return code 1"};

struct Service : RunnerHome {
  void have_systemd_say(const std::string& properties) const {
    write(".service", "actions.runner.acme.metal-1.service\n");
    std::filesystem::permissions(write("bin/systemctl", fmt::format("#!/bin/sh\nprintf '{}'", properties)),
                                 std::filesystem::perms::owner_all);
  }
};

}  // namespace

TEST_CASE_METHOD(RunnerHome, "runnerwatch-host finds nothing wrong with a runner that is quiet, or has recovered") {
  log(logged::start, 3h);
  SECTION("it has been idle for hours") { log(logged::listening, 3h); }
  SECTION("a conflict at its start is over") {
    log(logged::conflict, 1min);
    log(logged::listening);
  }
  SECTION("its errors have ceased") {
    log(logged::listening, 3h);
    log(lost_connection, 4min);
  }
  SECTION("a job has a name like an error, and its start cancels the poll") {
    log(logged::listening);
    log(
        {"INFO Terminal] WRITE LINE: 2026-12-27 12:46:17Z: Running job: A session for this runner already exists. "
         "Runner connect error",
         "ERR  JobDispatcher] RunnerNotFoundException is deprecated and cannot receive messages", clean_stop[1],
         clean_stop[2]});
  }
  SECTION("its clock was ahead, and has been set right") {
    log(logged::listening, 3h);
    log({"ERR  Terminal] WRITE ERROR: The token is not valid yet. Current server time is 12/27/2026 13:46:17."},
        -50min);
  }
  SECTION("a migration left an empty file") {
    log(logged::listening);
    write(".runner_migrated", "");
  }
  SECTION("config.sh has failed since") {
    log(logged::listening);
    log({"INFO CommandSettings] Command 'configure': 'True'", said_to_be_deleted[0]}, {}, "20261228-000000");
  }
  start_listener();
  const auto runner = diagnosis();
  CHECK(runner.at("cause").is_null());
  CHECK(field(runner, "name") == "metal-1");
  CHECK(field(runner, "version") == "2.324.0");
}

TEST_CASE_METHOD(RunnerHome, "runnerwatch-host names the fault of a live listener") {
  start_listener();
  log(logged::start, 1h);
  std::string expected;
  SECTION("a conflict") {
    log(logged::conflict);
    expected = "session_conflict";
  }
  SECTION("a lost connection, in a file that goes on from another") {
    log(logged::listening, 1h);
    log(lost_connection, 1min, "20261227-130000");
    expected = "cannot_connect";
  }
  SECTION("a legacy listener's requests go on timing out") {
    log(logged::listening, 1h);
    log({"ERR  MessageListener] Catch exception during get next message."}, 5min);
    for (const Duration ago : {4min, 2min, 1min})
      log({"WARN GitHubActionsService] GET request to http://mock.test/_apis/connectionData timed out after 60 "
           "seconds."},
          ago);
    expected = "cannot_connect";
  }
  SECTION("it is suspended") {
    log(logged::listening);
    listener->signal(SIGSTOP);
    expected = "listener_hung";
  }
  SECTION("it never starts the job that it was offered") {
    log(logged::listening, 1h);
    log({"INFO BrokerMessageListener] Acknowledging runner request '7'."}, 10min);
    expected = "listener_hung";
  }
  SECTION("it skips that job, and carries on") {
    log(logged::listening, 1h);
    log({"INFO BrokerMessageListener] Acknowledging runner request '7'.",
         "INFO Runner] Skipping message Job. Job message already acquired"},
        3min);
    expected = "";
  }
  CHECK(eventually([&] { return cause() == expected; }));
}

TEST_CASE_METHOD(Service, "runnerwatch-host says what ended a runner") {
  std::string expected = "service_stopped";
  log(logged::start);
  SECTION("a clean stop, in the middle of an outage") {
    log(lost_connection);
    log(clean_stop);
  }
  SECTION("SIGKILL") { log(logged::listening); }
  SECTION("an out-of-memory kill, which looks like a clean stop") {
    log(clean_stop);
    have_systemd_say(R"(Result=oom-kill\nOOMPolicy=stop\nRestart=no\n)");
    expected = "out_of_memory";
  }
  SECTION("a deleted registration") {
    log(said_to_be_deleted);
    expected = "registration_deleted";
  }
  SECTION("a registration that was deleted, and has been made anew") {
    log(said_to_be_deleted);
    log({"INFO CommandSettings] Command 'configure': 'True'", "INFO ConfigurationStore] Settings Saved."}, {},
        "20261228-000000");
  }
  SECTION("a deleted registration, for which it removed .runner") {
    log({"INFO Terminal] WRITE LINE: The runner no longer exists on the server."});
    have_systemd_say("");
    std::filesystem::remove(*this / ".runner");
    CHECK(field(diagnosis(), "name") == "metal-1");
    expected = "registration_deleted";
  }
  SECTION("a wrong clock, which it takes for that") {
    log(
        {"ERR  BrokerMessageListener] GitHub.Services.OAuth.VssOAuthTokenRequestException: The token expired on "
         "12/27/2026 12:51:17. Current server time is 12/27/2026 13:46:17."});
    log(said_to_be_deleted);
    expected = "clock_skew";
  }
  SECTION("its version") {
    log(logged::listening);
    log(
        {"ERR  Terminal] WRITE ERROR: An error occured: Runner version v2.324.0 is deprecated and cannot receive "
         "messages."});
    expected = "version_refused";
  }
  SECTION("a power cut") {
    log(logged::listening, 3000 * one_day);
    expected = "rebooted";
  }
  SECTION("a disk on which it couldn't begin a log") {
    log({}, {}, "20261228-000000");
    expected = "disk_full";
  }
  SECTION("an ephemeral runner has done its job") {
    log({"INFO Listener] Runner execution has finished with return code 0"});
    std::filesystem::remove(*this / ".runner");
    expected = "";
  }
  CHECK(cause() == expected);
}

TEST_CASE_METHOD(Service, "runnerwatch-host warns of updates that are off, and of a unit that one kill would stop") {
  start_listener();
  const bool is_sound = GENERATE(false, true);
  write(".runner_migrated", fmt::format(R"({{"agentName": "metal-1", "disableUpdate": {}}})", !is_sound));
  have_systemd_say(fmt::format(R"(Result=success\nOOMPolicy={}\nRestart=no\n)", is_sound ? "continue" : "stop"));
  const std::string warnings = join(list(diagnosis(), "warnings"), " ");
  CHECK(contains(warnings, "updates are turned off") == !is_sound);
  CHECK(contains(warnings, "systemctl edit actions.runner.acme.metal-1.service") == !is_sound);
}

TEST_CASE_METHOD(RunnerHome, "what a job leaves in the directory can't hang runnerwatch-host, mislead it or get out") {
  namespace fs = std::filesystem;
  log(logged::start);
  log(logged::listening);
  start_listener();
  const RunnerHome elsewhere;
  elsewhere.log(logged::conflict);
  const std::string foreign = elsewhere / "_diag/Runner_20261227-124617-utc.log";
  const std::string newest = *this / "_diag/Runner_20990101-000000-utc.log";
  int code = 0;
  SECTION("a pipe for a log") { mkfifo(newest.c_str(), 0600); }
  SECTION("a link for a log") { fs::create_symlink(foreign, newest); }
  SECTION("a second name for another file") {
    fs::create_hard_link(foreign, newest);
    CHECK_CONTAINS(check({}).out, "A newer log was passed over");
  }
  SECTION("a huge log") {
    fs::resize_file(write("_diag/Runner_20990101-000000-utc.log", "x"), std::uintmax_t{1} << 36);
  }
  SECTION("a command for a unit") { write(".service", "actions.runner.$(touch " + *this / "pwned" + ").service"); }
  SECTION("a link for _diag") {
    fs::remove_all(*this / "_diag");
    fs::create_directory_symlink(elsewhere / "_diag", *this / "_diag");
    code = 3;
  }
  SECTION("pipes for the files that it can do without") {
    for (const char* name : {".service", ".runner_migrated"}) mkfifo((*this / name).c_str(), 0600);
  }
  SECTION("a pipe for .runner") {
    fs::remove(*this / ".runner");
    mkfifo((*this / ".runner").c_str(), 0600);
    code = 3;
  }
  SECTION("a name that would end a label or steer a terminal") {
    write(".runner", R"({"agentName": "a\"} 1\nup{b=\"\\\u001b[2J"})");
  }
  const Process::Outcome outcome = check({"--textfile", *this / "host.prom"});
  CHECK(outcome.code == code);
  CHECK_LACKS(outcome.out, "\x1b");
  CHECK_FALSE(fs::exists(*this / "pwned"));
  const std::string metrics = read_file(*this / "host.prom");
  CHECK_LACKS(metrics, "\nup");
  CHECK(Process({"promtool", "check", "metrics"}, {}, metrics).wait().code == 0);
}

TEST_CASE_METHOD(RunnerHome, "runnerwatch-host says what it can't read or write") {
  const Folder empty;
  for (const std::string& directory : {empty / "", empty / "absent"}) {
    const Process::Outcome outcome = Process({host_program, directory}).wait();
    CHECK(outcome.code == 3);
    CHECK_CONTAINS(outcome.err, directory);
  }
  CHECK(check({"--textfile", empty / "absent/host.prom"}).code == 3);
  CHECK(check({"--colour"}).code == 64);
  CHECK(boost::json::parse(check({"--json", "not-utf-8-\xff"}).out).at("errors").as_array().size() == 1);
}

TEST_CASE_METHOD(
    Rig, "a cause goes from the runner's log, through node_exporter and Prometheus, to Slack, doctor and explain") {
  RunnerHome home;
  home.log(logged::start);
  home.log(logged::conflict);
  home.start_listener();
  REQUIRE(home.check({"--textfile", folder / "host.prom"}).code == 1);
  const NodeExporter exporter(folder);
  const Prometheus prometheus(folder, {exporter.address});
  REQUIRE(eventually([&] { return prometheus.shows("runnerwatch_host_runner_cause"); }));
  more_config = fmt::format("hosts: {{prometheus: {{url: '{}/'}}}}", prometheus.url);
  sim::Job* job = act([&] {
    world.add_runner("metal-2");
    return &world.start(world.queue(sim::linux_labels), world.add_runner("metal-1"));
  });
  const std::string diagnosis = cli({"doctor"}).out;
  CHECK_CONTAINS(diagnosis, "1 of 2 are matched");
  CHECK_CONTAINS(diagnosis, "Not so metal-2.");
  start();
  act([&] { job->runner->online = false; });
  CHECK(await([&] {
    return !slack.messages.empty() &&
           contains(sim::as_read(slack.messages.back().body), "is refused for a session conflict");
  }));
  act([&] { world.finish(*job, "failure", {sim::said::lost}); });
  const std::string link = fmt::format("https://github.com/acme/app/actions/runs/{}", job->run->id);
  const auto explained =
      Process({program, "explain", link, "--api-url", api_url, "--config", folder / "runnerwatch.yaml"}, environment)
          .wait();
  CHECK_CONTAINS(explained.out, "The cause on its runner's machine: session_conflict.");
  stop();
}

TEST_CASE_METHOD(Rig, "a Prometheus that never answers holds up no alert") {
  const RawPort hanging;
  more_config = fmt::format("hosts: {{prometheus: {{url: 'http://{}'}}}}", hanging.address);
  sim::Runner* runner = act([&] { return &world.add_runner("metal-1"); });
  start();
  act([&] { runner->online = false; });
  CHECK(await([&] { return !slack.messages.empty(); }));
  // No query has timed out yet.
  CHECK_LACKS(stop().err, "prometheus");
}

TEST_CASE_METHOD(RunnerHome, "a byte that is no UTF-8 leaves the JSON whole") {
  const Folder outer;
  std::filesystem::copy(*this / "", outer / "caf\xe9", std::filesystem::copy_options::recursive);
  const auto report = boost::json::parse(Process({host_program, "--json", outer / "caf\xe9"}).wait().out);
  CHECK(field(report.at("runners").at(0), "directory").ends_with("caf\uFFFD"));
}

TEST_CASE_METHOD(RunnerHome, "a runner that lives in a container is seen to be running") {
  log(logged::start);
  log(logged::listening);
  const Folder inside;
  const Names apart{"unshare", "--map-root-user", "--mount"};
  Names command = apart;
  command.insert(command.end(), {"mount", "--bind", *this / "", inside / ""});
  if (Process(command).wait().code != 0) {
    WARN("this machine allows no mount namespace");
    return;
  }
  command = apart;
  command.insert(command.end(), {"sh", "-c", R"(mount --bind "$0" "$1" && exec "$1"bin/Runner.Listener 1000)",
                                 *this / "", inside / ""});
  listener.emplace(command);
  CHECK(eventually([&] { return cause().empty(); }));
}

}  // namespace runnerwatch::test

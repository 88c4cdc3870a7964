#include "scenarios/machine_past.h"

namespace runnerwatch::test {
namespace {

using Causes = std::map<std::string, std::string>;

const std::string root_space = R"(node_filesystem_avail_bytes{mountpoint="/",fstype="ext4"})";

MachinePast::Values away(Duration from, Duration until) {
  return [=](Duration at) { return at >= from && at < until ? 0 : 1; };
}

std::map<std::string, MachinePast::Values> reporting(Time now, const std::string& runner, const std::string& cause,
                                                     bool keeps_writing = true) {
  return {{fmt::format(R"(runnerwatch_host_runner_info{{runner="{}"}})", runner), MachinePast::always(1)},
          {fmt::format(R"(runnerwatch_host_runner_cause{{runner="{}",cause="{}"}})", runner, cause),
           MachinePast::from(keeps_writing ? 1min : -1h, NAN, 1)},
          {"runnerwatch_host_checked_timestamp_seconds",
           [=](Duration at) { return unix_seconds(now + (keeps_writing ? at : -1h)); }}};
}

std::string pod_series(const char* metric, const sim::Job& job, std::string_view more) {
  return fmt::format(R"({}{{namespace="arc",pod="{}",{}}})", metric, job.runner->name, more);
}

}  // namespace

TEST_CASE_METHOD(MachinePast, "each dead runner gets the cause that its own machine shows at its own time") {
  Causes expected;
  std::vector<sim::Runner*> dying;
  const auto expect = [&](const std::string& runner, const std::string& cause) {
    dying.push_back(&world.add_runner(runner));
    if (!cause.empty()) expected[runner] = cause;
  };
  const auto boots = [&](Duration at) {
    return std::pair("node_boot_time_seconds",
                     from(at, unix_seconds(fault_at - 9 * one_day), unix_seconds(fault_at + at)));
  };
  const auto kills = [](Duration at) { return std::pair("node_vmstat_oom_kill", from(at, 4, 5)); };
  for (int n = 0; n < 3; ++n) record_machine(fmt::format("bystander-{}", n));

  expect("down", "host_down");
  record_machine("down.example.com", {}, from(-1min, 1, 0));
  expect("Rebooted.Example.Com", "rebooted");
  record_machine("rebooted", {boots(-1min)}, away(-2min, -45s));
  expect("slow-to-boot", "rebooted");
  record_machine("slow-to-boot", {boots(6min)}, away(-1min, 7min));
  expect("hungry", "out_of_memory");
  record_machine("hungry", {kills(-2min)});
  expect("full", "disk_full");
  record_machine("full", {{root_space, from(-3min, 2e11, 0)}});
  expect("skewed", "clock_skew");
  record_machine("skewed", {{"node_time_seconds",
                             [&](Duration at) { return unix_seconds(fault_at + at + (at < -1min ? 0h : 1h)); }},
                            {"node_boot_time_seconds", from(-1min, 1e9, 1e9 + 3600)}});
  expect("stopped", "service_stopped");
  record_machine("stopped", {{R"(node_systemd_unit_state{name="actions.runner.acme.stopped.service",state="inactive"})",
                              from(-30s, 0, 1)}});
  expect("named-otherwise", "session_conflict");
  record_machine("ip-10-1-2-3", reporting(fault_at, "named-otherwise", "session_conflict"));
  expect(R"(odd"}) or vector(1) #\.*)", "out_of_memory");
  record_machine(R"(odd\"}) or vector(1) #\\.*)", {kills(-1min)});
  expect("rack-7-runner-2", "host_down");
  options.machines.names = {{"*-runner-?", "*"}};
  record_machine("rack-7", {}, from(-1min, 1, 0));
  expect("WIN-1", "service_stopped");
  record(R"(windows_os_hostname{instance="w:9182",job="win",hostname="WIN-1",fqdn="WIN-1.corp"})", always(1));
  record(R"(windows_service_state{instance="w:9182",job="win",name="actions.runner.acme.win-1",state="stopped"})",
         from(0s, 0, 1));

  expect("windows-builder-with-a-long-name", "service_stopped");
  record(R"(windows_os_hostname{instance="w4:9182",job="win",hostname="windows-builder-with-a-long-name"})", always(1));
  record(
      fmt::format(
          R"(windows_service_state{{instance="w4:9182",job="win",name="actions.runner.{}.windows-builde-4711",state="stopped"}})",
          std::string(45, 'a')),
      from(0s, 0, 1));
  expect("win-2", "rebooted");
  record(R"(windows_os_hostname{instance="w2:9182",job="win",hostname="win-2"})", always(1));
  for (const char* name : {"system_up_time", "boot_time_timestamp_seconds"})
    record(fmt::format(R"(windows_system_{}{{instance="w2:9182",job="win"}})", name), from(-2min, 1e9, NAN));
  record(R"(windows_system_boot_time_timestamp{instance="w2:9182",job="win"})",
         from(-1min, NAN, unix_seconds(fault_at - 1min)));
  expect("win-3", "disk_full");
  record(R"(windows_os_hostname{instance="w3:9182",job="win",hostname="win-3"})", always(1));
  record(R"(windows_logical_disk_size_bytes{instance="w3:9182",job="win",volume="D:"})", always(1e11));
  record(R"(windows_logical_disk_free_bytes{instance="w3:9182",job="win",volume="D:"})", from(13min, 1e10, 0));
  expect("build.3", "out_of_memory");
  record_machine("build.3.example.com", {kills(-1min)});
  expect("ci-0", "evicted");
  record(R"(kube_pod_info{pod="ci-0",node="z"})", from(-5min, 1, NAN));
  record(R"(kube_node_status_condition{node="z",condition="Ready",status="unknown"})", from(-6min, 0, 1));
  record(R"(kube_pod_info{pod="ci-0",node="a"})", from(-4min, NAN, 1));
  record(R"(kube_pod_status_reason{pod="ci-0",reason="Evicted"})", from(0s, 0, 1));

  expect("killed-then-refused", "out_of_memory");
  auto aftermath = reporting(fault_at, "killed-then-refused", "session_conflict");
  aftermath.at(R"(runnerwatch_host_runner_cause{runner="killed-then-refused",cause="session_conflict"})") =
      from(5min, NAN, 1);
  aftermath.insert(kills(-1min));
  record_machine("killed-then-refused", aftermath);
  for (int n = 0; n < 40; ++n) record_machine(fmt::format("long-dead-{}", n), {}, always(0));

  expect("like-a-pod", "");
  record_machine("like-a-pod");
  record(R"(kube_pod_status_reason{namespace="web",pod="like-a-pod",reason="Evicted"})", from(0s, 0, 1));
  expect("has-a-namesake", "");
  record(R"(kube_pod_info{namespace="arc",pod="has-a-namesake",node="a"})", always(1));
  record(R"(kube_pod_status_reason{namespace="web",pod="has-a-namesake",reason="Evicted"})", from(0s, 0, 1));
  expect("moved", "");
  record_machine("moved",
                 {{R"(node_systemd_unit_state{name="actions.runner.old.moved.service",state="inactive"})", always(1)},
                  {R"(node_systemd_unit_state{name="actions.runner.acme.moved.service",state="active"})", always(1)}});
  expect("old-sidecar", "");
  record(R"(kube_pod_container_status_terminated_reason{pod="old-sidecar",container="logs",reason="OOMKilled"})",
         from(-20min, NAN, 1));
  expect("left-its-node", "");
  record(R"(kube_pod_info{pod="left-its-node",node="n1"})", from(-1min, 1, NAN));
  record(R"(kube_node_status_condition{node="n1",condition="DiskPressure",status="true"})", from(1min, 0, 1));
  for (const char* name : {"unscraped", "hungr", "hungry-2", "h.ngry", "down.elsewhere.com"}) expect(name, "");
  expect("earlier", "");
  record_machine("earlier",
                 {kills(-20min), boots(-15min), {root_space, [](Duration at) { return at < -10min ? 0 : 2e11; }}},
                 away(-17min, -14min));
  expect("later", "");
  record_machine("later", {kills(4min), boots(8min)}, away(7min, 9min));
  expect("never-answered", "");
  record_machine("never-answered", {}, from(-12min, 1, 0));
  expect("other-disk", "");
  record_machine(
      "other-disk",
      {{R"(node_filesystem_avail_bytes{mountpoint="/backups",fstype="xfs"})", always(0)},
       {R"(node_filesystem_size_bytes{mountpoint="/backups",fstype="xfs"})", always(1e12)},
       {R"(node_systemd_unit_state{name="actions.runner.acme.neighbour.service",state="failed"})", always(1)}});
  expect("twin", "");
  record_machine("twin.east.example.com", {kills(-1min)});
  record_machine("twin.west.example.com");
  expect("old-report", "");
  record_machine("old-report", reporting(fault_at, "old-report", "listener_hung", false));
  expect("replaced", "");
  record_machine("replaced", {boots(30s),
                              {R"(node_uname_info{nodename="replaced"})", from(0s, 1, NAN)},
                              {R"(node_uname_info{nodename="heir"})", from(30s, NAN, 1)}});

  start_prometheus(GENERATE(false, true));
  set_online(dying, false);
  run_for(25min);
  CHECK(host_causes() == expected);
  CHECK(field(incident("heartbeat_lost"), "cause").empty());
  CHECK_CONTAINS(field(incident("heartbeat_lost"), "advice"),
                 "For build.3, hungry and 2 more: Give the job more memory");
  CHECK_CONTAINS(join(list(incident("heartbeat_lost"), "evidence"), " "), "says so on ip-10-1-2-3");
  crash();
  server.reset();
  victoria.reset();
  run_for(5min);
  CHECK(host_causes() == expected);
}

TEST_CASE_METHOD(MachinePast, "69 lost pods are 69 pods evicted from 3 nodes, in Slack, the history and explain") {
  sim::Run& run = world.add_run();
  for (int n = 0; n < 70; ++n) {
    const sim::Job& job = world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
    record(pod_series("kube_pod_info", job, fmt::format(R"(node="node-{}")", n % 3)), from(15s, 1, NAN));
    if (n > 0)
      record(pod_series("kube_pod_status_reason", job, R"(reason="Evicted")"),
             [](Duration at) { return at == 0s ? 1 : from(0s, 0, NAN)(at); });
  }
  record(pod_series("kube_pod_container_status_terminated_reason", *run.jobs[0],
                    R"(container="runner",reason="OOMKilled")"),
         [](Duration at) { return at == 0s ? 1 : NAN; });
  start_prometheus();
  if (GENERATE(false, true)) {
    for (const sim::Job* job : run.jobs) job->runner->online = false;
  }
  run_for(10min);
  for (sim::Job* job : run.jobs) world.finish(*job, "failure", {sim::said::lost});
  run_for(1h);
  CHECK_CONTAINS(transcript_of(slack).at(0),
                 "69 of 70 lost runners in k8s were evicted from 3 nodes (node-0, node-1 and node-2)");
  CHECK_CONTAINS(transcript_of(slack).at(0), "Next step: Find what evicts the pods");
  CHECK(slack.messages.size() == 2);
  const auto past = boost::json::parse(get("/api/v1/history/incidents")).at("rows").at(0);
  CHECK(field(past, "cause") == "evicted");
  CHECK(list(past, "host_causes").size() == 70);
  const std::string route =
      fmt::format("/api/v1/explain?url=https://github.com/acme/app/actions/runs/{}/job/{}", run.id, run.jobs[0]->id);
  run_until([&] { return !get(route).empty(); }, 20s);
  CHECK(field(boost::json::parse(get(route)).at("jobs").at(0), "host_cause") == "out_of_memory");
}

TEST_CASE_METHOD(MachinePast, "a cause that comes after the first message is news") {
  auto report = reporting(fault_at, "metal-1", "listener_hung");
  report.at(R"(runnerwatch_host_runner_cause{runner="metal-1",cause="listener_hung"})") = from(7min, NAN, 1);
  record_machine("metal-1", report);
  const auto runners = add_runners(world, 1);
  start_prometheus();
  set_online(runners, false);
  run_for(10min);
  REQUIRE(slack.messages.size() == 2);
  CHECK_LACKS(transcript_of(slack)[0], "hung");
  CHECK_CONTAINS(transcript_of(slack)[1], "1 runner in linux,self-hosted,x64 has a hung listener: metal-1.");
  CHECK(events_of(hook) == Names{"firing", "updated"});
}

TEST_CASE_METHOD(MachinePast, "pools that share a cause are told with it, and cost no more queries than one runner") {
  const int pools = GENERATE(1, 40);
  std::vector<sim::Runner*> runners;
  for (int n = 0; n < 2 * pools; ++n) {
    runners.push_back(add_runners(world, 1, {fmt::format("pool-{}", n / 2)}).front());
    record_machine(runners.back()->name, {}, from(-1min, 1, 0));
  }
  record(R"(up{instance="itself",job="prometheus"})", always(1));
  start_prometheus();
  const std::size_t before = queries;
  set_online(runners, false);
  run_for(30min);
  REQUIRE(slack.messages.size() == 1);
  CHECK_CONTAINS(transcript_of(slack)[0], fmt::format("{} runners in {} are on machines that are down", 2 * pools,
                                                      pools == 1 ? "pool-0" : "40 pools"));
  CHECK(queries - before <= 32);
}

TEST_CASE_METHOD(MachinePast, "a Prometheus that is down, wrong or cut off delays no alert and accuses no machine") {
  const auto runners = add_runners(world, 3);
  for (const sim::Runner* runner : runners) record_machine(runner->name, {}, from(-1min, 1, 0));
  start_prometheus();
  const auto source = [&] { return boost::json::parse(get("/api/v1/status")).at("sources").as_array().back(); };
  CHECK(field(source(), "matched_runners") == "3");
  bool is_up = false;
  SECTION("it reaches no machine") {
    is_up = true;
    set_online(runners, GENERATE(false, true));
  }
  SECTION("it fails") {
    auto reply = GENERATE(http::Response{503}, http::Response{401}, http::Response{200, {}, "<html>"},
                          http::Response{200, {}, "[" + join(Names(1'100'000, "0"), ",") + "]"},
                          http::Response{200, {}, R"({"data": {"result": [{"metric": {}, "values": [[1]]}]}})"});
    prometheus = [reply](const http::Request&) { return reply; };
  }
  runners[0]->online = false;
  CHECK(run_until([&] { return !slack.messages.empty(); }, 1h) <= heartbeat_bound + 30s);
  run_for(10min);
  CHECK(host_causes().empty());
  CHECK(source().at("up") == is_up);
  CHECK(incidents().size() == 1);
}

TEST_CASE_METHOD(MachinePast, "a cause is sought from when the runner was last known to be alive") {
  const auto runners = add_runners(world, 1);
  record_machine("metal-1", {{"node_vmstat_oom_kill", from(1min, 4, 5)}});
  start_prometheus();
  Causes expected{{"metal-1", "out_of_memory"}};
  SECTION("the daemon was down") {
    set_online(runners, false);
    crash(20min);
  }
  SECTION("GitHub couldn't be read") {
    set_online(runners, false);
    github.fail("/", {502});
    run_for(20min);
    github.fault = nullptr;
  }
  SECTION("it had come back since") {
    for (const bool online : {true, false, true}) {
      set_online(runners, online);
      run_for(90s);
    }
    set_online(runners, false);
    expected.clear();
  }
  run_for(15min);
  REQUIRE(incidents("heartbeat_lost").size() == 1);
  CHECK(host_causes() == expected);
}

TEST_CASE_METHOD(MachinePast, "a machine stays down when Prometheus later loses the others too") {
  const auto runners = add_runners(world, 1);
  record_machine("metal-1", {}, from(-1min, 1, 0));
  for (const char* name : {"a", "b"}) record_machine(name, {}, from(8min, 1, 0));
  start_prometheus();
  set_online(runners, false);
  run_for(20min);
  CHECK(host_causes() == Causes{{"metal-1", "host_down"}});
}

TEST_CASE_METHOD(MachinePast, "VictoriaMetrics shows what became of 100 lost machines") {
  Causes expected;
  std::vector<sim::Runner*> dying;
  for (int n = 0; n < 3; ++n) record_machine(fmt::format("bystander-{}", n));
  for (int n = 0; n < 100; ++n) {
    const std::string name =
        dying.emplace_back(&world.add_runner(fmt::format("build-machine-{:03}.ci.example.com", n)))->name;
    expected[name] = n % 4 == 0 ? "disk_full" : "host_down";
    n % 4 == 0 ? record_machine(name, {{root_space, from(-3min, 2e11, 0)}})
               : record_machine(name, {}, from(-1min, 1, 0));
  }
  start_prometheus(true);
  set_online(dying, false);
  run_for(8min);
  CHECK(host_causes() == expected);
}

}  // namespace runnerwatch::test

#include <array>

#include "e2e/rig.h"

namespace runnerwatch::test {
namespace {

class Alertmanager {
 public:
  Alertmanager()
      : process_({"prometheus-alertmanager",
                  "--config.file=" + folder_.write("am.yml", "route: {receiver: none}\nreceivers: [{name: none}]"),
                  "--storage.path=" + folder_ / "data", "--web.listen-address=" + address_,
                  "--cluster.listen-address="}) {
    REQUIRE(eventually([&] { return fetch({.url = url() + "/-/ready"}).status == 200; }));
  }

  std::string url() const { return "http://" + address_; }

  // Of the alerts that are firing.
  Names severities() const {
    Names found;
    const auto alerts = boost::json::parse(fetch({.url = url() + "/api/v2/alerts"}).body);
    for (const auto& alert : alerts.as_array()) found.push_back(field(alert.at("labels"), "severity"));
    return found;
  }

 private:
  Folder folder_;
  std::string address_ = free_address();
  Process process_;
};

std::string with_receiver(const std::string& receiver) {
  return "alerts: {group_wait: 0s, resolve_after: 0s, receivers: [{name: it, " + receiver + "}]}";
}

bool is_alive(const std::string& pid) {
  const std::string status = read_file("/proc/" + pid + "/stat");
  return !status.empty() && !contains(status, ") Z");
}

}  // namespace

TEST_CASE_METHOD(Rig, "real Alertmanagers receive, keep and resolve one alert from two daemons") {
  const std::array<Alertmanager, 2> instances;
  const RawPort dead_instance;
  more_config = with_receiver(fmt::format("alertmanager: {{urls: ['http://{}', '{}', '{}/'], resend_every: 400ms}}",
                                          dead_instance.address, instances[0].url(), instances[1].url()));
  act([&] {
    for (const char* name : {"a", "b", "c"}) world.add_runner(name);
  });
  const auto set_offline = [&](std::size_t count) {
    act([&] {
      for (auto& [_, runner] : world.runners) runner->online = static_cast<std::size_t>(runner->name[0] - 'a') >= count;
    });
  };
  const auto all_show = [&](const Names& severities) {
    return std::ranges::all_of(instances, [&](const Alertmanager& each) { return each.severities() == severities; });
  };
  Process twin(command({"run", "--state-dir", folder / "twin"}), environment);
  REQUIRE(eventually([&] { return get("/readyz") == "ready\n"; }));
  address = free_address();
  start();

  set_offline(1);
  REQUIRE(eventually([&] { return contains(twin.err(), "told it") && contains(daemon->err(), "told it"); }));
  REQUIRE(eventually([&] { return all_show({"warning"}); }));
  // Unless it were sent again, it would end after 4 s.
  CHECK_FALSE(eventually([&] { return !all_show({"warning"}); }, 6s));
  set_offline(3);
  CHECK(eventually([&] { return all_show({"critical"}); }));
  set_offline(0);
  // Either daemon's word ends the alert, so both must have given theirs.
  CHECK(eventually([&] { return contains(twin.err(), "(resolved)") && contains(daemon->err(), "(resolved)"); }));
  CHECK(eventually([&] { return all_show({}); }));
  stop();
}

TEST_CASE_METHOD(Rig, "a command gets the event, its words as they are, and no secret or descriptor") {
  environment.insert(environment.end(), {"CREDENTIALS_DIRECTORY=/run/credentials", "LANG=C.UTF-8"});
  const std::string script =
      folder.write("hook", R"(cat >"$0.in"; env >"$0.env"; ls -l /proc/$$/fd >"$0.fd"; echo "$1" >"$0.arg")");
  more_config = with_receiver(fmt::format("exec: {{command: [sh, '{}', ' $(id); * ']}}", script));
  act([&] { world.queue({"gpu"}, 1h); });
  start();
  REQUIRE(eventually([&] { return metric(get("/metrics"), "notifications_total") == 1; }));
  stop();
  CHECK(field(boost::json::parse(read_file(script + ".in")).at("incident"), "runs_on") == "gpu");
  CHECK(read_file(script + ".arg") == " $(id); * \n");
  CHECK_CONTAINS(read_file(script + ".env"), "LANG=C.UTF-8");
  for (const char* secret : {"GITHUB_TOKEN", "SLACK", "CREDENTIALS"}) CHECK_LACKS(read_file(script + ".env"), secret);
  for (const char* open : {"socket:", "state"}) CHECK_LACKS(read_file(script + ".fd"), open);
}

TEST_CASE_METHOD(Rig, "a command's time-out ends its children too, and a missing program is named") {
  const std::string script = folder.write("hook", R"(sleep 100 & echo $! >"$0.pid"; wait)");
  more_config =
      with_receiver(fmt::format("exec: {{command: [sh, '{}'], timeout: 2s, max_attempts: 1}}}}, "
                                "{{name: lost, exec: {{command: [/no/such/program]}}",
                                script));
  act([&] { world.queue({"gpu"}, 1h); });
  start();
  REQUIRE(eventually([&] { return contains(get("/api/v1/status"), "sh was killed at its timeout of 2s"); }));
  const std::string child(trim(read_file(script + ".pid")));
  REQUIRE_FALSE(child.empty());
  CHECK(eventually([&] { return !is_alive(child); }));
  CHECK_CONTAINS(stop().err, "can't start /no/such/program: No such file or directory; check the command's path");
}

}  // namespace runnerwatch::test

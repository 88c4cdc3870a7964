#include <regex>
#include <set>

#include "e2e/rig.h"
#include "loopback/prometheus.h"

namespace runnerwatch::test {
namespace {

namespace json = boost::json;
using Values = std::map<std::string, double>;  // By the series' label values.

// A real Prometheus, with the shipped configuration, and the dashboard's queries.
struct Dashboard : Rig {
  void start_prometheus() {
    folder.write("rules.yml", read_file(SOURCE_DIR "/config/prometheus/rules.yml"));
    std::string config = read_file(SOURCE_DIR "/config/prometheus/prometheus.yml");
    config = std::regex_replace(std::regex_replace(config, std::regex("30s"), "500ms"), std::regex("127.0.0.1:10471"),
                                address);
    prometheus.emplace(Names{"prometheus", "--config.file=" + folder.write("prometheus.yml", config),
                             "--storage.tsdb.path=" + folder / "tsdb", "--web.listen-address=" + web});
  }

  Values query(const std::string& expression) const {
    std::string url = "http://" + web + "/api/v1/query?query=";
    for (const unsigned char c : expression) url += fmt::format("%{:02X}", c);
    const http::Response reply = fetch({.url = url});
    if (reply.status == 400) throw std::runtime_error(reply.body);
    if (reply.status != 200) return {};
    Values values;
    const json::value answer = json::parse(reply.body);
    for (const json::value& series : answer.at("data").at("result").as_array()) {
      Names labels;
      for (const auto& label : series.at("metric").as_object()) labels.emplace_back(label.value().as_string());
      values[join(labels, " ")] = std::stod(std::string(series.at("value").at(1).as_string()));
    }
    return values;
  }

  Values panel(const std::string& title, std::size_t target = 0) {
    const json::value& found =
        *std::ranges::find(panels, title, [](const json::value& each) { return field(each, "title"); });
    asked.emplace(title, target);
    std::string expression = field(found.at("targets").at(target), "expr");
    for (const auto& [name, value] : variables)
      expression = std::regex_replace(expression, std::regex(fmt::format("\\${}", name)), value);
    return query(expression);
  }

  bool shows(const std::string& title, const Values& expected) {
    return eventually([&] { return panel(title) == expected; }, 60s);
  }

  void finish_jobs(sim::Runner& runner, int count, const std::string& conclusion, const Names& annotations = {}) {
    for (int n = 0; n < count; ++n)
      world.finish(world.start(world.queue(runner.labels, 45s), runner), conclusion, annotations);
  }

  const json::array panels =
      json::parse(read_file(SOURCE_DIR "/config/grafana/dashboard.json")).at("panels").as_array();
  std::map<std::string, std::string> variables{
      {"scope", "acme"}, {"pool", ".*"}, {"__range", "6h"}, {"__rate_interval", "1m"}};
  std::set<std::pair<std::string, std::size_t>> asked;
  std::string web = free_address();
  std::optional<Process> prometheus;
};

bool within(double value, double least, double most) { return value >= least && value <= most; }

}  // namespace

TEST_CASE("promtool's tests of the alerting rules pass") {
  const auto outcome = Process({"promtool", "test", "rules", SOURCE_DIR "/tests/e2e/rules_test.yml"}).wait();
  INFO(outcome.out << outcome.err);
  CHECK(outcome.code == 0);
}

TEST_CASE_METHOD(Dashboard, "every query of the dashboard gives the right values on a real Prometheus") {
  std::vector<sim::Runner*> cpus;
  sim::Runner* dgx = act([&] {
    for (int n = 0; n < 4; ++n) cpus.push_back(&world.add_runner(fmt::format("cpu-{}", n), {"cpu"}));
    cpus[0]->busy = true;
    cpus[1]->version = "2.317.0";
    world.cutoffs["2.317.0"] = world.now + 9 * one_day;
    return &world.add_runner("dgx-1", {"gpu"});
  });
  const ReportingMachine machine("dgx-1", "listener_hung");
  more_config = machine.hosts_in_yaml();
  start_prometheus();
  REQUIRE(shows("Monitor", {{"", -1}}));
  CHECK(panel("Critical incidents").empty());
  start();
  REQUIRE(shows("Monitor", {{"", 1}}));
  CHECK(panel("Critical incidents") == Values{{"", 0}});
  // GitHub's times are whole seconds, and only jobs after the start count. A histogram begins with its first job.
  std::this_thread::sleep_for(1s);
  act([&] { finish_jobs(*cpus[2], 1, "success"); });
  REQUIRE(eventually([&] { return !query("rate(runnerwatch_job_wait_seconds_count[1m])").empty(); }));

  act([&] {
    dgx->online = false;
    for (int n = 0; n < 3; ++n) world.queue({"gpu"}, 1h);
    finish_jobs(*cpus[2], 6, "success");
    finish_jobs(*cpus[3], 2, "failure", {sim::said::lost});
  });
  CHECK(shows("Open incidents", {{"heartbeat_lost cpu acme warning false", 1},
                                 {"heartbeat_lost gpu acme warning false", 1},
                                 {"queue_starved gpu acme critical false", 1},
                                 {"runner_outdated acme warning false", 1}}));
  REQUIRE(eventually(
      [&] { return panel("Deliveries")["slack"] >= 2 && panel("Jobs that did not succeed, by cause").size() == 1; }));
  CHECK(panel("Critical incidents") == Values{{"", 1}});
  CHECK(panel("Incidents by kind") == Values{{"heartbeat_lost", 2}, {"queue_starved", 1}, {"runner_outdated", 1}});
  CHECK(shows("Why runners stopped", {{"listener_hung", 1}}));
  CHECK(panel("Incidents by cause").at("all_offline queue_starved") == 1);
  CHECK(panel("Warnings") == Values{{"", 3}});
  CHECK(within(panel("Age of the runner data").at(""), 0, 30));
  CHECK(within(panel("Detection is late by").at(""), 0, 30));
  CHECK(panel("Runners by state") == Values{{"busy", 1}, {"idle", 3}, {"offline", 1}});
  CHECK(panel("Busy share of each pool") == Values{{"cpu acme", 0.25}});
  CHECK(panel("Static runners that are offline") == Values{{"gpu dgx-1 acme", 1}});
  CHECK(panel("Jobs waiting") == Values{{"cpu", 0}, {"gpu", 3}});
  CHECK(within(panel("Oldest wait").at("gpu"), 3600, 3800));
  CHECK(within(panel("Wait percentiles", 0).at(""), 44, 46));  // The middle of the bucket from 30 to 60 s.
  CHECK(within(panel("Wait percentiles", 1).at(""), 58, 59));
  // Prometheus extrapolates an increase a little.
  CHECK(within(panel("Jobs that did not succeed, by cause").at("infrastructure lost_communication"), 2, 3));
  CHECK(within(panel("Lost to the infrastructure").at(""), 0.15, 0.4));
  CHECK(panel("Runners by version") == Values{{"2.317.0", 1}, {"2.319.0", 4}});
  CHECK(panel("Latest version") == Values{{"2.319.0", 1}});
  CHECK(within(panel("Time until GitHub's cut-off").at("2.317.0") / 86400, 8.9, 9));
  CHECK(within(panel("Left of GitHub's hourly limit").at("default"), 1e6 - act([&] { return github.used; }), 1e6 - 1));
  CHECK(panel("Requests to GitHub").at("304") > 0);
  CHECK(panel("Deliveries", 1) == Values{{"slack", 0}});
  CHECK(eventually([&] { return panel("Deliveries", 2) == Values{{"slack", 0}}; }));

  act([&] {
    finish_jobs(*cpus[3], 3, "success");
    finish_jobs(*cpus[3], 1, "failure", {sim::said::exit_1});
  });
  CHECK(shows("Runners that fail more than their peers", {{"cpu cpu-3 acme", 0.25}, {"cpu cpu-2 acme", -0.25}}));
  CHECK(shows("Runners that are slower than their peers", {{"cpu cpu-3 acme", 1}}));

  variables["pool"] = "(gpu)";
  CHECK(panel("Runners by state") == Values{{"busy", 0}, {"idle", 0}, {"offline", 1}});
  CHECK(panel("Warnings") == Values{{"", 2}});
  act([&] {
    world.repo("secret");
    github.fail("/secret/", sim::error_reply(403, "No"));
  });
  CHECK(shows("Monitor", {{"", 0.5}}));
  act([&] { github.fail("/", {503}); });
  CHECK(shows("Monitor", {{"", 0}}));
  stop();
  CHECK(shows("Monitor", {{"", -1}}));

  for (const json::value& each : panels) {
    if (field(each, "type") == "row") continue;
    INFO(field(each, "title"));
    CHECK_FALSE(field(each, "description").empty());
    for (std::size_t n = 0; n < each.at("targets").as_array().size(); ++n)
      CHECK(asked.contains({field(each, "title"), n}));
  }
}

}  // namespace runnerwatch::test

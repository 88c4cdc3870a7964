#include "loopback/prometheus.h"

#include <fmt/format.h>

#include "base/text.h"
#include "http/url.h"

namespace runnerwatch::test {

Prometheus::Prometheus(const Folder& folder, const std::vector<std::string>& targets) {
  const std::string address = free_address();
  url = "http://" + address;
  const std::string config = fmt::format(
      "global: {{scrape_interval: 200ms}}\nscrape_configs: [{{job_name: machines, static_configs: [{{targets: "
      "[{}]}}]}}]",
      join(targets, ", "));
  process_.emplace(std::vector<std::string>{"prometheus", "--config.file=" + folder.write("prometheus.yml", config),
                                            "--storage.tsdb.path=" + folder / "tsdb",
                                            "--storage.tsdb.retention.time=100y", "--web.listen-address=" + address});
  const auto is_ready = [&] {
    return fetch({.url = url + "/-/ready"}).status == 200 && (targets.empty() || shows("up == 1"));
  };
  if (!eventually(is_ready, 60s)) throw std::runtime_error("Prometheus didn't start: " + process_->err());
}

bool Prometheus::shows(const std::string& query) const {
  return contains(fetch({.url = url + "/api/v1/query?query=" + http::encode_path(query)}).body, R"("metric")");
}

VictoriaMetrics::VictoriaMetrics(const Folder& folder, const std::string& samples)
    : process_({"victoria-metrics", "-storageDataPath=" + folder / "victoria", "-retentionPeriod=100y",
                "-httpListenAddr=" + url.substr(url.rfind('/') + 1)}) {
  const auto has_them = [&] {
    fetch({.url = url + "/internal/force_flush"});
    return contains(fetch({.url = url + "/api/v1/export?match%5B%5D=last_of_all"}).body, "last_of_all");
  };
  if (!eventually([&] { return fetch({.url = url + "/health"}).status == 200; }, 60s))
    throw std::runtime_error("VictoriaMetrics didn't start: " + process_.err());
  // It takes a part of a request before the rest, so each is kept small.
  constexpr std::size_t part = 50'000;
  const std::string all = samples + "last_of_all 1\n";
  for (std::size_t from = 0, to = 0; from < all.size(); from = to + 1) {
    to = all.find('\n', std::min(from + part, all.size() - 1));
    fetch({"POST", url + "/api/v1/import/prometheus", {}, all.substr(from, to - from)});
  }
  if (!eventually(has_them, 60s))
    throw std::runtime_error("VictoriaMetrics didn't take the samples: " + process_.err());
}

NodeExporter::NodeExporter(const Folder& folder)
    : process_({"prometheus-node-exporter", "--collector.disable-defaults", "--collector.uname", "--collector.textfile",
                "--collector.textfile.directory=" + folder / "", "--web.listen-address=" + address}) {}

ReportingMachine::ReportingMachine(const std::string& runner, const std::string& cause) {
  folder.write("host.prom", fmt::format("runnerwatch_host_runner_info{{runner=\"{0}\"}} "
                                        "1\nrunnerwatch_host_runner_cause{{runner=\"{0}\",cause=\"{1}\"}} 1\n",
                                        runner, cause));
  if (!eventually([&] { return prometheus.shows("runnerwatch_host_runner_cause"); }))
    throw std::runtime_error("the report was never scraped");
}

}  // namespace runnerwatch::test

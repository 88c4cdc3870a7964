#pragma once

#include <cmath>
#include <functional>

#include "loopback/prometheus.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {

// A real Prometheus that holds the series which a test writes for the hour around a fault, scraped every 15 s.
// The daemon never asks beyond its own time, so it can't see what is yet to come.
struct MachinePast : Stored {
  // By the time since the fault. NaN is a scrape without the series.
  using Values = std::function<double(Duration)>;

  static Values from(Duration when, double before, double after) {
    return [=](Duration at) { return at < when ? before : after; };
  }
  static Values always(double value) { return from({}, value, value); }

  void record(const std::string& series, const Values& values) {
    for (Duration at = -30min; at < 40min; at += 15s) {
      if (const double value = values(at); !std::isnan(value))
        samples += fmt::format("{} {} {}\n", series, value, unix_seconds(fault_at + at));
    }
  }

  // As node_exporter shows it. Its `changes` take the place of a healthy machine's series, and may have further labels.
  void record_machine(const std::string& name, std::map<std::string, Values> changes = {},
                      const Values& up = always(1)) {
    const std::string target = fmt::format(R"(instance="10.0.0.{}:9100",job="node")", ++machines);
    const std::string root = R"({mountpoint="/",fstype="ext4"})";
    changes.insert({{fmt::format(R"(node_uname_info{{nodename="{}"}})", name), always(1)},
                    {"node_vmstat_oom_kill", always(4)},
                    {"node_boot_time_seconds", always(unix_seconds(fault_at - 9 * one_day))},
                    {"node_time_seconds", [&](Duration at) { return unix_seconds(fault_at + at); }},
                    {"node_filesystem_avail_bytes" + root, always(2e11)},
                    {"node_filesystem_size_bytes" + root, always(5e11)}});
    for (const auto& change : changes) {
      std::string series = change.first;
      series.ends_with('}') ? series.insert(series.size() - 1, "," + target) : series += "{" + target + "}";
      record(series, [&](Duration at) { return up(at) == 1 ? change.second(at) : NAN; });
    }
    record("up{" + target + "}", up);
  }

  std::string start_real_prometheus() {
    const auto made = Process({"promtool", "tsdb", "create-blocks-from", "openmetrics",
                               write("samples", samples + "# EOF\n"), *this / "tsdb"})
                          .wait();
    INFO(made.err << made.out);
    REQUIRE(made.code == 0);
    return server.emplace(*this).url;
  }

  // Then it plays until the fault.
  void start_prometheus(bool is_victoria_metrics = false) {
    options.machines.url = is_victoria_metrics ? victoria.emplace(*this, samples).url : start_real_prometheus();
    prometheus = [&](const http::Request& request) {
      ++queries;
      return fetch(request);
    };
    world.repo("app");
    run_for(fault_at - world.now);
  }

  std::map<std::string, std::string> host_causes(std::string_view kind = "heartbeat_lost") const {
    std::map<std::string, std::string> causes;
    for (const auto& open : incidents(kind)) {
      for (const auto& each : open.at("host_causes").as_array()) causes[field(each, "runner")] = field(each, "cause");
    }
    return causes;
  }

  Time fault_at = world.now + 10min;
  std::string samples;
  int machines = 0;
  std::size_t queries = 0;
  std::optional<Prometheus> server;
  std::optional<VictoriaMetrics> victoria;
};

}  // namespace runnerwatch::test

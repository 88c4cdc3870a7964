#include "machines/signals.h"

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::machines {
namespace {

struct Signal {
  std::string_view name;
  std::string_view labels;
  // {on} selects the machines, pods or nodes. Events use {step}, so that each shows at one point, however often
  // Prometheus scrapes.
  std::string_view expression;
};

// Boot time moves when a clock is stepped, so the uptime must be short too. A file that runnerwatch-host has stopped
// writing is told by its time standing still, or by its machine's own clock, since that may be wrong.
constexpr auto of_machines = std::to_array<Signal>({
    {"alive", "instance, job", "up{{{on}}} == 1"},
    {"silent", "instance, job", "up{{{on}}} == 0"},
    {"fell_silent", "instance, job", "up{{{on}}} == 0 and max_over_time(up{{{on}}}[{young}s]) == 1"},
    {"others_alive", "job", "count by (job) (up{{{jobs}}} == 1)"},
    {"others_silent", "job", "count by (job) (up{{{jobs}}} == 0 and max_over_time(up{{{jobs}}}[{young}s]) == 1)"},
    {"reaches_nothing", "job", "count(up) > 1 unless count(up == 1)"},
    {"named", "instance, job, nodename", "node_uname_info{{{on}}}"},
    {"renamed", "instance, job", "node_uname_info{{{on}, nodename!~{names}}}"},
    {"killed", "instance, job", "node_vmstat_oom_kill{{{on}}} > node_vmstat_oom_kill{{{on}}} offset {step}"},
    {"booted", "instance, job", "{boot} and ({boot} - {earlier_boot} > 60) and (time() - {boot} < {young})"},
    {"skewed", "instance, job", "abs({clock} - timestamp({clock})) > 300"},
    {"full", "instance, job, mountpoint",
     "(node_filesystem_avail_bytes{{{on}, {disks}}} < 2^27 and node_filesystem_avail_bytes{{{on}}} < "
     "node_filesystem_size_bytes{{{on}}} / 100"
     " or node_filesystem_files_free{{{on}, {disks}}} < 100 and node_filesystem_files{{{on}}} > 10000)"
     " unless node_filesystem_readonly{{{on}}} == 1"},
    {"full", "instance, job, volume",
     R"(windows_logical_disk_free_bytes{{{on}, volume=~".:"}} < 2^27 and windows_logical_disk_size_bytes{{{on}}} > 2^33)"},
    {"stopped", "instance, job, name",
     R"(node_systemd_unit_state{{{on}, name=~"actions[.]runner[.].*", state=~"inactive|failed"}} == 1)"
     R"( or windows_service_state{{{on}, name=~"(?i)actions[.]runner[.].*", state="stopped"}} == 1)"},
    {"serving", "instance, job, name",
     R"(node_systemd_unit_state{{{on}, name=~"actions[.]runner[.].*", state="active"}} == 1)"
     R"( or windows_service_state{{{on}, name=~"(?i)actions[.]runner[.].*", state="running"}} == 1)"},
    {"reported", "instance, job, runner, cause",
     "runnerwatch_host_runner_cause{{{on}}} == 1 unless on (instance, job) ({written} == {written} offset 5m"
     " or node_time_seconds{{{on}}} - on (instance, job) max by (instance, job) ({written}) > 600"
     " or node_time_seconds{{{on}}} - on (instance, job) max by (instance, job) (node_textfile_mtime_seconds{{{on}}}) "
     "> 600)"},
});

// Their series vanish with them, at times between two steps.
constexpr auto of_pods = std::to_array<Signal>({
    {"pod_exists", "pod, namespace, node", "max_over_time(kube_pod_info{{{on}}}[{step}])"},
    {"evicted", "pod, namespace, reason",
     R"(max_over_time(kube_pod_status_reason{{{on}, reason=~"Evicted|PreemptionByScheduler|TerminationByKubelet"}}[{step}]) == 1)"
     " or max_over_time(kube_pod_status_disruption_reason{{{on}}}[{step}]) == 1"},
    {"pod_killed", "pod, namespace, container",
     R"(max_over_time(kube_pod_container_status_terminated_reason{{{on}, reason="OOMKilled"}}[{step}]) == 1)"
     R"( or (kube_pod_container_status_last_terminated_reason{{{on}, reason="OOMKilled"}} == 1)"
     R"( unless kube_pod_container_status_last_terminated_reason{{{on}, reason="OOMKilled"}} offset {step} == 1))"},
});

constexpr auto of_nodes = std::to_array<Signal>({
    {"node_lost", "node", R"(kube_node_status_condition{{{on}, condition="Ready", status="unknown"}} == 1)"},
    {"node_full", "node", R"(kube_node_status_condition{{{on}, condition="DiskPressure", status="true"}} == 1)"},
});

// The oldest first. One exporter can have two, at once or around an upgrade, so no one selector may take them all.
constexpr std::array names_of_the_boot_time{"node_boot_time_seconds", "windows_system_system_up_time",
                                            "windows_system_boot_time_timestamp_seconds",
                                            "windows_system_boot_time_timestamp"};

// A runner writes to none of these.
constexpr std::string_view disks =
    R"re(fstype!~"squashfs|iso9660|udf|vfat|ramfs|devtmpfs|fuse.*", mountpoint!~"/(boot|snap|run|dev|sys|media)(/.*)?")re";

struct Subjects {
  std::set<std::string> instances;
  std::set<std::string> jobs;
  std::set<std::string> nodes;
};

Subjects subjects_of(const std::set<std::string>& runners, const Directory& directory) {
  Subjects subjects;
  for (const std::string& runner : runners) {
    const Location& found = directory.at(runner);
    subjects.nodes.insert(found.nodes.begin(), found.nodes.end());
    for (const auto& [target, _] : found.machines) {
      subjects.instances.insert(target.instance);
      subjects.jobs.insert(target.job);
    }
  }
  return subjects;
}

std::string expression_of(const Signal& signal, const std::string& on, const std::string& jobs,
                          const std::string& names, const Range& range) {
  const Duration span = range.end - range.start + range.step;
  std::vector<std::string> boots;
  std::vector<std::string> earlier_boots;
  for (const std::string_view name : names_of_the_boot_time) {
    boots.insert(boots.begin(), fmt::format("{}{{{}}}", name, on));
    earlier_boots.push_back(fmt::format("min_over_time({}[{}])", boots.front(), in_promql(span)));
  }
  const std::string clock =
      fmt::format(R"({{__name__=~"node_time_seconds|windows_time_current_timestamp_seconds", {}}})", on);
  const std::string expression = fmt::format(
      fmt::runtime(signal.expression), fmt::arg("on", on), fmt::arg("jobs", jobs), fmt::arg("names", names),
      fmt::arg("boot", "(" + join(boots, " or ") + ")"),
      fmt::arg("earlier_boot", "(" + join(earlier_boots, " or ") + ")"), fmt::arg("clock", clock),
      fmt::arg("disks", disks), fmt::arg("written", "runnerwatch_host_checked_timestamp_seconds{" + on + "}"),
      fmt::arg("step", in_promql(range.step)), fmt::arg("young", (span + 10min) / 1s));
  return fmt::format(R"(label_replace(max by ({}) ({}), "signal", "{}", "", ""))", signal.labels, expression,
                     signal.name);
}

// A query that left them out would have to name them all at once.
void take_from_count(Series& count, const Series& one) {
  for (const Series::Point& point : one.points) {
    const auto same = std::ranges::lower_bound(count.points, point.at, {}, &Series::Point::at);
    if (same != count.points.end() && same->at == point.at) --same->value;
  }
}

}  // namespace

void add_signal_queries(Queries& queries, const Directory& directory, const std::vector<NameRule>& rules,
                        const Range& range) {
  using Runners = std::set<std::string>;
  Runners runners;
  for (const auto& [runner, _] : directory) runners.insert(runner);
  for (const Signal& signal : of_machines) {
    queries.add(runners, [&](const Runners& some) {
      const Subjects subjects = subjects_of(some, directory);
      if (subjects.instances.empty()) return std::string();
      return expression_of(signal, "instance=~" + any_of(subjects.instances), "job=~" + any_of(subjects.jobs),
                           machine_names(some, rules), range);
    });
  }
  for (const Signal& signal : of_pods)
    queries.add(runners, [&](const Runners& some) {
      return expression_of(signal, "pod=~" + pod_names(some, rules), "", "", range);
    });
  for (const Signal& signal : of_nodes) {
    queries.add(runners, [&](const Runners& some) {
      const std::set<std::string> nodes = subjects_of(some, directory).nodes;
      return nodes.empty() ? std::string() : expression_of(signal, "node=~" + any_of(nodes), "", "", range);
    });
  }
}

Signals::Signals(std::vector<Series> answer) {
  for (Series& series : answer) {
    const std::string name = series["pod"].empty() ? series["node"] + series["job"] : series["pod"];
    const Target about = series["instance"].empty() ? Target{name, ""} : target_of(series);
    std::pair key(series["signal"], about);
    series_.emplace(std::move(key), std::move(series));
  }
  for (const auto& [key, series] : series_) {
    if (key.first != "alive" && key.first != "fell_silent") continue;
    const auto all =
        series_.find({key.first == "alive" ? "others_alive" : "others_silent", Target{key.second.job, ""}});
    if (all != series_.end()) take_from_count(all->second, series);
  }
}

std::vector<const Series*> Signals::on(std::string_view signal, const Target& target) const {
  std::vector<const Series*> found;
  for (auto [each, end] = series_.equal_range({std::string(signal), target}); each != end; ++each)
    found.push_back(&each->second);
  return found;
}

}  // namespace runnerwatch::machines

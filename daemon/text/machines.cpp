#include <fmt/format.h>

#include "detect/parts.h"
#include "text/phrases.h"

namespace runnerwatch::text {
namespace {

using detect::RunnerCause;

struct SystemHints {
  fleet::System system;
  std::string_view name;
  std::string_view service_status;
  std::string_view log;
};

constexpr std::array habits{
    SystemHints{fleet::System::gnu_linux, "Linux", "systemctl status 'actions.runner.*'", "journal"},
    SystemHints{fleet::System::macos, "macOS", "./svc.sh status in the runner's folder", "log in Console"},
    SystemHints{fleet::System::windows, "Windows", "Get-Service 'actions.runner.*' in PowerShell", "event log"}};

struct CauseInWords {
  std::string_view one;  // Follows "1 runner in gpu ".
  std::string_view several;
  std::string_view remedy;
};

// In the order of HostCause.
constexpr std::array<CauseInWords, values_of<HostCause>().size()> causes_in_words{{
    {"is on a machine that is down", "are on machines that are down",
     "Check the machine's power and network, or whether its provider has stopped or reclaimed it."},
    {"was evicted", "were evicted",
     "Find what evicts the pods: pressure on their nodes, a drain, or the cluster's autoscaler. Give them requests "
     "that "
     "cover their use, and mark them as not safe to evict."},
    {"has had its registration deleted", "have had their registrations deleted",
     "Register the runner again with config.sh, and find what removed it."},
    {"is of a version that GitHub refuses", "are of a version that GitHub refuses",
     "Install the latest release of the runner, and start its service."},
    {"is refused for a session conflict", "are refused for a session conflict",
     "Stop any second listener with this registration, as on a cloned machine, then restart the runner's service."},
    {"has a wrong clock", "have wrong clocks",
     "Set the machine's clock and turn on NTP, then restart the runner's service. Keep its registration."},
    {"has a hung listener", "have hung listeners", "Restart the runner's service."},
    {"can't connect to GitHub", "can't connect to GitHub",
     "Check the machine's network, DNS and proxy, then GitHub's status."},
    {"was lost when its machine rebooted", "were lost when their machines rebooted",
     "Start the runner's service and enable it at boot, then find why the machine restarted."},
    {"ran out of memory", "ran out of memory",
     "Give the job more memory, or have it use less. Under systemd, restart the runner's service and set "
     "OOMPolicy=continue in its unit."},
    {"has a full disk", "have full disks", "Free or enlarge the disk, then restart the runner's service."},
    {"has had its service stopped", "have had their services stopped",
     "Start the runner's service, unless it was stopped on purpose."},
}};

std::string_view how_evicted(const std::string& reason) {
  if (reason == "EvictionByEvictionAPI") return "as by a drain";
  if (reason == "PreemptionByScheduler") return "for a pod of higher priority";
  return reason == "Evicted" || reason == "TerminationByKubelet" ? "by the kubelet" : "by the control plane";
}

const CauseInWords& words_for(HostCause cause) { return causes_in_words.at(static_cast<std::size_t>(cause)); }

std::vector<std::string> of_those_with(const std::vector<RunnerCause>& causes, HostCause cause,
                                       std::string RunnerCause::* field) {
  std::vector<std::string> values;
  for (const RunnerCause& each : causes) {
    if (each.cause == cause && !(each.*field).empty()) values.push_back(each.*field);
  }
  return values;
}

// For the runners that don't have the `common` cause.
std::string advice_by_cause(const alert::WordedFinding& finding, std::optional<HostCause> common) {
  constexpr std::size_t most_remedies = 3;
  std::vector<HostCause> causes;
  for (const RunnerCause& each : finding.host_causes) {
    if (each.cause != common) causes.push_back(each.cause);
  }
  sort_unique(causes);
  std::ranges::stable_sort(causes, std::greater{}, [&](HostCause cause) {
    return std::ranges::count(finding.host_causes, cause, &RunnerCause::cause);
  });
  causes.resize(std::min(causes.size(), most_remedies));
  std::vector<std::string> parts;
  std::size_t advised = common ? of_those_with(finding.host_causes, *common, &RunnerCause::runner).size() : 0;
  for (const HostCause cause : causes) {
    const auto names = of_those_with(finding.host_causes, cause, &RunnerCause::runner);
    parts.push_back(fmt::format("For {}: {}", name_some(names, 2), remedy_for(cause)));
    advised += names.size();
  }
  if (advised < finding.runners.size()) parts.push_back("For the others: " + finding.advice);
  return join(parts, " ");
}

}  // namespace

std::string common_cause_in_words(const std::vector<RunnerCause>& causes, std::size_t all, std::string_view place) {
  const auto cause = detect::common_cause(causes, all);
  if (!cause) return "";
  const std::size_t count = of_those_with(causes, *cause, &RunnerCause::runner).size();
  auto nodes = of_those_with(causes, *cause, &RunnerCause::node);
  const bool all_have_a_node = nodes.size() == count;
  sort_unique(nodes);
  std::string where;
  if (all_have_a_node) {
    where = fmt::format(" {} {}", cause == HostCause::evicted ? "from" : "on",
                        nodes.size() == 1 ? short_name(nodes.front())
                                          : fmt::format("{} nodes ({})", nodes.size(), name_some(nodes, 3)));
  }
  if (all_have_a_node && (cause == HostCause::host_down || cause == HostCause::rebooted))
    where = " (" + name_some(nodes, 3) + ")";
  return fmt::format("{} in {} {}{}",
                     count == all ? count_of(all, "runner") : fmt::format("{} of {} lost runners", count, all), place,
                     count == 1 ? words_for(*cause).one : words_for(*cause).several, where);
}

std::string in_words(const fleet::HostSign& sign) {
  using enum fleet::HostSign::Kind;
  using fmt::format;
  const auto& [kind, machine, subject, time, skew, no_other_answers, node_was_full] = sign;
  const std::string at = readable_time(time);
  const char* caveat = no_other_answers ? " No other machine of its scrape job answers, so it may be the network." : "";
  // clang-format off
  switch (kind) {
    case silent: return format("{} hasn't answered Prometheus since {}.{}", machine, at, caveat);
    case no_longer_scraped: return format("{} has been gone from Prometheus since {}.{}", machine, at, caveat);
    case process_killed: return format("The kernel of {} killed a process for lack of memory at about {}.", machine, at);
    case booted: return format("{} started anew at {}.", machine, at);
    case clock_is_off: return format("The clock of {} is {} off Prometheus's.", machine, describe(skew));
    case disk_is_full: return format("{} of {} was full.", subject, machine);
    case service_is_stopped: return format("{} is not running on {}.", subject, machine);
    case reported: return format("runnerwatch-host says so on {}; run it there for the details.", machine);
    case node_is_lost: return format("Its node {} stopped reporting to Kubernetes.", machine);
    case node_is_full: return format("Its node {} was short of disk space.", machine);
    case pod_evicted:
      return format("Its pod was evicted{} at about {}, {}{}.", machine.empty() ? "" : " from " + machine, at,
                    how_evicted(subject), node_was_full ? ", while the node was short of disk space" : "");
    case container_killed:
      return format("Its container {} was killed for lack of memory{} at about {}.", subject,
                    machine.empty() ? "" : " on " + machine, at);
    case as_stored: break;
  }
  // clang-format on
  return subject;
}

std::string_view remedy_for(HostCause cause) { return words_for(cause).remedy; }

void add_what_machines_show(alert::WordedFinding& finding) {
  const std::size_t all = finding.runners.size();
  const auto cause = detect::common_cause(finding.host_causes, all);
  if (!cause) {
    if (!finding.host_causes.empty()) finding.advice = advice_by_cause(finding, cause);
    return;
  }
  const auto names = of_those_with(finding.host_causes, *cause, &RunnerCause::runner);
  finding.summary =
      fmt::format("{}: {}",
                  common_cause_in_words(finding.host_causes, all,
                                        finding.pool.empty() ? finding.key.scope : pool_in_words(finding)),
                  name_some(names, finding.churns() ? 2 : 5));
  std::string advice(remedy_for(*cause));
  if (names.size() < all) {
    advice += " " + advice_by_cause(finding, cause);
  } else if (!finding.jobs.empty()) {
    advice += " Then re-run the jobs.";
  }
  finding.advice = std::move(advice);
}

std::string service_of(const detect::Machines& machines) {
  std::vector<std::string> commands;
  for (const SystemHints& each : habits) {
    if (!machines.systems.contains(each.system)) continue;
    commands.push_back(machines.systems.size() == 1 ? std::string(each.service_status)
                                                    : fmt::format("on {}, {}", each.name, each.service_status));
  }
  return commands.empty() ? "its runner service" : fmt::format("its runner service ({})", join(commands, "; "));
}

std::string system_log_of(const detect::Machines& machines) {
  const auto* only =
      std::ranges::find_if(habits, [&](const SystemHints& each) { return machines.systems == std::set{each.system}; });
  return fmt::format("the machine's {}", only == habits.end() ? "system log" : only->log);
}

}  // namespace runnerwatch::text

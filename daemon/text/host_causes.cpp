#include "text/host_causes.h"

#include <array>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"

namespace runnerwatch::detect {
namespace {

struct Telling {
  std::string_view one;  // Follows "1 runner in gpu ".
  std::string_view several;
  std::string_view remedy;
};

// In the order of HostCause.
constexpr std::array<Telling, host_cause_names.size()> tellings{{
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

const Telling& telling_of(HostCause cause) { return tellings.at(static_cast<std::size_t>(cause)); }

std::vector<std::string> of_those_with(const std::vector<RunnerCause>& causes, HostCause cause,
                                       std::string RunnerCause::* field) {
  std::vector<std::string> values;
  for (const RunnerCause& each : causes) {
    if (each.cause == cause && !(each.*field).empty()) values.push_back(each.*field);
  }
  return values;
}

// For the runners that don't have the `common` cause.
std::string advice_by_cause(const Finding& finding, std::optional<HostCause> common) {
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

std::optional<HostCause> common_cause(const std::vector<RunnerCause>& causes, std::size_t all) {
  std::map<HostCause, std::size_t> counts;
  for (const RunnerCause& each : causes) ++counts[each.cause];
  const auto most = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
  return most != counts.end() && 2 * most->second >= all ? std::optional(most->first) : std::nullopt;
}

std::string common_cause_in_words(const std::vector<RunnerCause>& causes, std::size_t all, std::string_view place) {
  const auto cause = common_cause(causes, all);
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
                     count == 1 ? telling_of(*cause).one : telling_of(*cause).several, where);
}

std::string_view remedy_for(HostCause cause) { return telling_of(cause).remedy; }

void add_host_causes(Finding& finding, const fleet::HostEvidences& evidence) {
  std::vector<std::string> lines;
  for (const RunnerRef& runner : finding.runners) {
    const fleet::HostEvidence* found = runner.lost ? fleet::evidence_on(evidence, runner.name, *runner.lost) : nullptr;
    if (!found) continue;
    finding.host_causes.push_back({runner.name, found->cause, found->detail, found->node});
    lines.push_back(fmt::format("{}: {}. {}", short_name(runner.name), name_of(found->cause), found->detail));
  }
  finding.evidence.insert(finding.evidence.begin(), lines.begin(), lines.end());
  const std::size_t all = finding.runners.size();
  const auto cause = common_cause(finding.host_causes, all);
  if (!cause) {
    if (!lines.empty()) finding.advice = advice_by_cause(finding, cause);
    return;
  }
  const auto names = of_those_with(finding.host_causes, *cause, &RunnerCause::runner);
  finding.cause = name_of(*cause);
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

}  // namespace runnerwatch::detect

#include "machines/identity.h"

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::machines {
namespace {

// The "2" of "build.2" is no domain.
std::string without_domain(const std::string& name) {
  const std::size_t in_the_domain = name.find_first_not_of("0123456789.", name.find('.'));
  return in_the_domain == std::string::npos ? name : name.substr(0, name.rfind('.', in_the_domain));
}

std::optional<std::string> renamed(const std::string& runner, const NameRule& rule) {
  if (!matches_glob(rule.runner, runner)) return std::nullopt;
  const std::size_t from = rule.runner.find('*');
  const std::size_t place = rule.machine.find('*');
  if (place == std::string::npos) return rule.machine;
  std::size_t to = runner.size();
  while (to > from && !matches_glob(rule.runner.substr(from + 1), runner.substr(to))) --to;
  return std::string(rule.machine).replace(place, 1, runner.substr(std::min(from, runner.size()), to - from));
}

using Candidates = std::multimap<std::string, const Series*>;  // By the name without its domain.

// The very name outranks one that only lacks or adds a domain. Two different domains are two machines.
void add_machines(Location& found, const std::string& wanted, const Candidates& candidates) {
  std::map<Target, std::string> near;
  const std::string bare = without_domain(wanted);
  for (auto [each, end] = candidates.equal_range(bare); each != end; ++each) {
    const Series& series = *each->second;
    std::string name = lower(series["fqdn"].empty() ? series["nodename"] + series["hostname"] : series["fqdn"]);
    if (name == wanted) {
      found.machines[target_of(series)] = std::move(name);
    } else if (name == bare || wanted == bare) {
      near[target_of(series)] = std::move(name);
    }
  }
  if (found.machines.empty()) found.machines = std::move(near);
}

}  // namespace

std::string host_name_of(const std::string& runner, const std::vector<NameRule>& rules) {
  for (const NameRule& rule : rules) {
    if (const auto name = renamed(runner, rule)) return lower(*name);
  }
  return lower(runner);
}

std::string machine_names(const std::set<std::string>& runners, const std::vector<NameRule>& rules) {
  std::set<std::string> names;
  for (const std::string& runner : runners) names.insert(without_domain(host_name_of(runner, rules)));
  return any_of(names, "([.].*)?");
}

std::string pod_names(const std::set<std::string>& runners, const std::vector<NameRule>& rules) {
  std::set<std::string> names;
  for (const std::string& runner : runners) names.insert(host_name_of(runner, rules));
  return any_of(names);
}

void add_identity_queries(Queries& queries, const std::set<std::string>& runners, const std::vector<NameRule>& rules,
                          Duration back) {
  const auto add = [&](std::string_view labels, std::string_view selector, auto names_of) {
    queries.add(runners, [&](const std::set<std::string>& some) {
      const std::string series = fmt::format("{}=~{}}}", selector, names_of(some, rules));
      return fmt::format("max by ({}) ({})", labels,
                         back > 0s ? fmt::format("max_over_time({}[{}])", series, in_promql(back)) : series);
    });
  };
  add("instance, job, nodename", "node_uname_info{nodename", machine_names);
  add("instance, job, hostname, fqdn", "windows_os_hostname{hostname", machine_names);
  add("pod, node", "kube_pod_info{pod", pod_names);
  add("instance, job, runner", "runnerwatch_host_runner_info{runner",
      [](const auto& some, const auto&) { return any_of(some); });
}

Directory match(const std::set<std::string>& runners, const std::vector<NameRule>& rules,
                const std::vector<Series>& answer) {
  Candidates machines;
  std::multimap<std::string, Target> reporters;
  std::map<std::string, std::set<std::string>> nodes;  // By pod.
  for (const Series& series : answer) {
    if (!series["runner"].empty()) {
      reporters.emplace(lower(series["runner"]), target_of(series));
    } else if (!series["pod"].empty()) {
      // It has no node until it is scheduled.
      std::set<std::string>& its_nodes = nodes[series["pod"]];
      if (!series["node"].empty()) its_nodes.insert(series["node"]);
    } else {
      machines.emplace(without_domain(lower(series["nodename"] + series["hostname"])), &series);
    }
  }
  Directory directory;
  for (const std::string& runner : runners) {
    const std::string name = host_name_of(runner, rules);
    Location& found = directory[runner];
    add_machines(found, name, machines);
    // What a machine says of its own runners outranks its name.
    std::map<Target, std::string> reported;
    for (auto [each, end] = reporters.equal_range(lower(runner)); each != end; ++each)
      reported[each->second] = found.machines.contains(each->second) ? found.machines.at(each->second) : "";
    if (!reported.empty()) found.machines = std::move(reported);
    found.is_a_pod = nodes.contains(name);
    if (found.is_a_pod) found.nodes = nodes.at(name);
  }
  return directory;
}

}  // namespace runnerwatch::machines

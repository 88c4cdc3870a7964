#pragma once

#include "machines/promql.h"

// Which machine or pod a runner is on.
namespace runnerwatch::machines {

// What Prometheus scrapes on a machine.
struct Target {
  std::string instance;
  std::string job;

  auto operator<=>(const Target&) const = default;
};

inline Target target_of(const Series& series) { return {series["instance"], series["job"]}; }

struct Location {
  std::map<Target, std::string> machines;  // With their own names, where those matched. Several make it ambiguous.
  bool is_a_pod = false;
  std::set<std::string> nodes;  // Of the pods that have had its name.

  bool is_known() const { return is_a_pod || !machines.empty(); }
};

using Directory = std::map<std::string, Location>;  // By the runner's name.

// That of its machine or pod, in lower case.
std::string host_name_of(const std::string& runner, const std::vector<NameRule>& rules);
// For `nodename` and `hostname`.
std::string machine_names(const std::set<std::string>& runners, const std::vector<NameRule>& rules);
std::string pod_names(const std::set<std::string>& runners, const std::vector<NameRule>& rules);

// A machine that is down has no series, so it looks `back`. With 0 it finds only those that answer now.
void add_identity_queries(Queries& queries, const std::set<std::string>& runners, const std::vector<NameRule>& rules,
                          Duration back);
Directory match(const std::set<std::string>& runners, const std::vector<NameRule>& rules,
                const std::vector<Series>& answer);

}  // namespace runnerwatch::machines

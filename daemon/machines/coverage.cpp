#include "machines/round.h"

namespace runnerwatch::machines {

Round round_for_coverage(const Options& options, const fleet::Fleet& fleet, Time now) {
  const std::size_t all = sum_of(fleet.lists, [](const auto& list) { return list.second.runners.size(); });
  const std::size_t one_in = all / Round::most_runners + 1;
  std::set<std::string> runners;
  std::size_t passed = 0;
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (passed++ % one_in == 0) runners.insert(name);
    }
  }
  return {options, std::move(runners), now};
}

std::map<std::string, fleet::Prometheus::Coverage> coverage_in(const Directory& directory, const fleet::Fleet& fleet) {
  std::map<std::string, fleet::Prometheus::Coverage> by_scope;
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      const Location* found = find_in(directory, name);
      by_scope[list.scope].runners += found ? 1 : 0;
      by_scope[list.scope].matched += found && found->is_known() ? 1 : 0;
    }
  }
  return by_scope;
}

}  // namespace runnerwatch::machines

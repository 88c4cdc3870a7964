#include "detect/finding.h"

#include <array>

namespace runnerwatch::detect {

bool Finding::names(const std::string& runner) const { return std::ranges::binary_search(runners, runner); }

std::string_view name_of(Severity severity) {
  constexpr std::array names{"info", "warning", "critical"};
  return names.at(static_cast<std::size_t>(severity));
}

std::string_view name_of(Resolution resolution) {
  constexpr std::array names{"recovered", "jobs_cancelled", "runners_removed", "window_passed", "unwatched"};
  return names.at(static_cast<std::size_t>(resolution));
}

}  // namespace runnerwatch::detect

#include "detect/detector.h"

#include <array>

#include "base/text.h"

namespace runnerwatch::detect {

// Each is in the file of its name.
Detector monitor_blind(), heartbeat_lost(), never_online(), pool_degraded(), queue_starved(), runner_outdated(),
    runner_flapping(), runner_stuck(), runner_failing(), credential_expiring();

// A kind comes after those that it may be caused by.
std::span<const Detector> detectors() {
  static const std::array table{
      monitor_blind(),   heartbeat_lost(),  never_online(), pool_degraded(),  queue_starved(),
      runner_outdated(), runner_flapping(), runner_stuck(), runner_failing(), credential_expiring(),
  };
  return table;
}

std::string kind_names() {
  std::vector<std::string> kinds;
  for (const Detector& detector : detectors()) kinds.emplace_back(detector.kind);
  return name_some(kinds, kinds.size());
}

const Finding* last_finding(const OpenFindings& open, const Key& key) {
  const auto found = open.find(key);
  return found == open.end() ? nullptr : found->second;
}

const Detector* detector_of(std::string_view kind) {
  const auto found = std::ranges::find(detectors(), kind, &Detector::kind);
  return found == detectors().end() ? nullptr : &*found;
}

}  // namespace runnerwatch::detect

#pragma once

#include "detect/finding.h"
#include "fleet/facts/overview.h"

namespace runnerwatch::detect {

// The last finding of each open incident.
using OpenFindings = std::map<Key, const Finding*>;

// Null if no such incident is open.
const Finding* last_finding(const OpenFindings& open, const Key& key);

enum class Reminders { regular, weekly, none };

// The sources without which a finding is unknown.
struct Needs {
  std::vector<fleet::Source> always;
  std::vector<fleet::Source> to_end;  // Besides those.
};

inline Needs needs_nothing(const Finding& /*finding*/) { return {}; }
inline Needs needs_runners(const Finding& /*finding*/) { return {{fleet::Source::runners}}; }
inline Needs needs_jobs(const Finding& /*finding*/) { return {{fleet::Source::jobs}}; }
inline Needs needs_runners_and_jobs(const Finding& /*finding*/) {
  return {{fleet::Source::runners, fleet::Source::jobs}};
}
inline Needs needs_runners_and_jobs_to_end(const Finding& /*finding*/) {
  return {{fleet::Source::runners}, {fleet::Source::jobs}};
}

// A detector has three answers. What `find` returns is firing. An open finding that it leaves out is clear if `end`
// has an ending for it, and otherwise unknown, so that the incident stays as it was.
struct Detector {
  std::string_view kind;
  Needs (*needs)(const Finding& finding) = needs_nothing;
  std::vector<Finding> (*find)(const fleet::Overview& overview, const OpenFindings& open);
  std::optional<Ending> (*end)(const fleet::Overview& overview, const Finding& last);
  Reminders reminders = Reminders::regular;
  bool takes_the_blame = false;  // For the failure of the jobs that its findings name.
  // For how long a finding that tends to come back must be clear, if that is longer than `resolve_after`.
  Duration (*time_to_settle)(const fleet::Policy& policy, const Finding& last) = nullptr;
};

// What `find` says, as far as the sources that are needed can be seen.
std::vector<Finding> findings_of(const Detector& detector, const fleet::Overview& overview, const OpenFindings& open);
// Only then does `end` count.
bool can_see_its_end(const Detector& detector, const fleet::Overview& overview, const Finding& last);

std::span<const Detector> detectors();
// A kind comes after those that may cause it.
std::size_t rank_of(std::string_view kind);
// For a message: "monitor_blind, heartbeat_lost and …"
std::string kind_names();
// Beside those of failed jobs, which `pool_failing` takes on.
std::vector<std::string> causes_of_incidents();
// Null if there is no such kind.
const Detector* detector_of(std::string_view kind);

// How an open finding ends if the configuration no longer asks about it.
std::optional<Ending> ending_if_unwatched(const fleet::Fleet& fleet, const Finding& last);

}  // namespace runnerwatch::detect

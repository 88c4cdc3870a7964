#pragma once

#include <optional>
#include <vector>

#include "alert/incident.h"
#include "fleet/fleet.h"

namespace runnerwatch::alert {

// An open incident, with what its latest finding no longer shows.
struct Record : Incident {
  std::optional<detect::Finding> worst;      // If an earlier finding was worse.
  std::vector<detect::JobRef> earlier_jobs;  // That it interrupted, and that have not gone on to pass.

  void replace_finding(detect::Finding newer, const fleet::Fleet& fleet);
  // As it ends: its finding takes back the earlier jobs.
  void close(const fleet::Fleet& fleet);
  // For the history.
  Incident at_its_worst() const;
};

}  // namespace runnerwatch::alert

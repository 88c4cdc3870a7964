#pragma once

#include <optional>

#include "alert/incidents/incident.h"
#include "fleet/facts/fleet.h"

namespace runnerwatch::alert {

// An open incident, with what its latest finding no longer shows.
struct Record : Incident {
  std::optional<WordedFinding> worst;  // If an earlier finding was worse.
  Time unseen_at = long_ago;           // When it last couldn't be told whether its fault was there.

  void replace_finding(WordedFinding newer, const fleet::Fleet& fleet);
  // As it ends: its finding takes back the earlier jobs.
  void close(const fleet::Fleet& fleet);
  // For the history.
  Incident at_its_worst() const;
};

}  // namespace runnerwatch::alert

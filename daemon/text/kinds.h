#pragma once

#include <fmt/format.h>

#include "text/finding.h"
#include "text/phrases.h"

// The words of each kind of incident.
namespace runnerwatch::text {

using alert::WordedFinding;
using detect::Ending;
using detect::Resolution;

struct Kind {
  std::string_view name;
  std::string_view trouble;
  // Gives it a summary, an impact and advice. Its title is "TROUBLE in PLACE", unless this gives another.
  void (*word)(WordedFinding& finding, const fleet::Overview& overview);
  std::string (*outcome)(const Ending& ending, const WordedFinding& last, const fleet::Overview& overview);
  std::string_view job_link = "Job";
};

// Each is in the file of its name.
std::vector<Kind> of_monitoring(), of_pools(), of_queues(), of_runners(), of_versions();

inline std::string failure_window_of(const detect::Finding& finding, const fleet::Overview& overview) {
  return describe(overview.fleet.policy.thresholds({finding.key.scope, finding.pool}).failure_window);
}

}  // namespace runnerwatch::text

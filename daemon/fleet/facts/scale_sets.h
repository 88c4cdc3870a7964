#pragma once

#include <string>

#include "fleet/facts/reports.h"

// What runners' names and their jobs tell of scale sets.
namespace runnerwatch::fleet {

// GitHub lists neither scale sets nor their labels, so both are learnt from runners' names and their jobs.
struct ScaleSet {
  Labels labels;
  bool named_by_jobs = false;
  Time last_seen;
};

// Whether the name has the form SET-runner-xxxxx.
bool names_a_scale_set(const std::string& runner_name);
bool in_scale_set(const RunnerReport& runner);

std::string set_named_in(const Fleet& fleet, const std::string& scope, const std::string& runner_name,
                         const Labels& asked);
// Notes the set that such a name stands for, and that it serves the labels `asked`. Returns its name.
std::string note_scale_set(Fleet& fleet, const std::string& scope, const std::string& runner_name, const Labels& asked,
                           Time at);

}  // namespace runnerwatch::fleet

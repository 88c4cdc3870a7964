#pragma once

#include "fleet/fleet.h"

// What finished jobs tell of their runners, and of how each kind of job usually goes.
namespace runnerwatch::fleet {

JobKindKey kind_of(const Fleet& fleet, const Job& job);

// For a job that has ended on a runner; if it failed, `record_failure` follows once its cause is known.
void record_end(Fleet& fleet, const Job& job);
void record_failure(Fleet& fleet, const Job& job);

void add_to_history(Fleet& fleet, const Job& job);

// Whether the latest such job on any other runner passed.
bool peers_pass(const Fleet& fleet, JobKindKey kind, const std::string& runner_name);

}  // namespace runnerwatch::fleet

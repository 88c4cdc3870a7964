#pragma once

#include "fleet/facts/fleet.h"
#include "judge/verdict.h"

namespace runnerwatch::fleet {

// The one verdict on a job that did not succeed. What is known of it weighs in this order: its annotations and log,
// an incident that took the blame for it, and its other attempts. `covered_by` stands in for such an incident.
judge::Verdict verdict_on(const Fleet& fleet, const Run& run, const Job& job, std::string_view covered_by = "");
// That verdict's, for a job of the fleet. Empty until its annotations have been read or refused.
std::optional<std::string> cause_of(const Fleet& fleet, const Job& job);

// Whether a job that did not succeed is lost: the infrastructure is to blame, so it deserves a re-run. Where its cause
// can't be read, it is lost if an incident interrupted it.
bool is_lost(const std::optional<std::string>& cause, bool is_in_an_incident, const judge::OperatorRules& causes);

// The kind of the incident that took the blame for it; empty if none has.
std::string_view covering_kind(const Fleet& fleet, Id job);

// Null if they can't be read.
judge::Clues clues_in(const std::vector<judge::Annotation>* annotations, const Job& job, const Policy& policy);
// What the job shows by itself.
judge::Evidence evidence_of(const Run& run, const Job& job);

// For comparing it with other jobs. It has started. This leaves out how its kind went before.
judge::Outcome outcome_of(const Run& run, const Job& job, const Policy& policy);
// Whether that kind of job last passed on another runner.
bool peers_pass(const Fleet& fleet, JobKindKey kind, const std::string& runner_name);

}  // namespace runnerwatch::fleet

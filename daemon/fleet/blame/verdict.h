#pragma once

#include <optional>
#include <vector>

#include "fleet/facts/fleet.h"
#include "judge/peers.h"
#include "judge/verdict.h"

// From a job's end without success to its cause: its annotations, then perhaps its log, then what other jobs did.
namespace runnerwatch::fleet {

// The warning that a runner is out of date, which doesn't move the blame.
struct VersionWarning {
  Version running;
  Version latest;
};

std::optional<VersionWarning> version_warning_in(const std::vector<judge::Annotation>& annotations);

// Null if they can't be read.
judge::Clues clues_in(const std::vector<judge::Annotation>* annotations, const Job& job, const Policy& policy);
void observe_annotations(Fleet& fleet, Job& job, const std::vector<judge::Annotation>* annotations, Time at);
void observe_log(Fleet& fleet, Job& job, judge::Reading log);
// Samples the logs that are awaited, and gives up on those that the budget had no room for.
void choose_logs(Fleet& fleet, Time now);

// An incident of this kind names the job, which may have been forgotten.
void cover_job(Fleet& fleet, const std::string& scope, std::string_view kind, Id run, Id job);
// Empty if no incident has.
std::string_view covering_kind(const Fleet& fleet, Id job);
// Reports each job whose cause is now settled, once.
void count_causes(Fleet& fleet);

// What the job shows by itself.
judge::Evidence evidence_of(const Run& run, const Job& job);
// With its other attempts.
judge::Verdict verdict_on(const Run& run, const Job& job, std::string_view covered_by, const Policy& policy);

// For a job that has started. It leaves out how its kind went before.
judge::Outcome outcome_of(const Run& run, const Job& job, const Policy& policy);

}  // namespace runnerwatch::fleet

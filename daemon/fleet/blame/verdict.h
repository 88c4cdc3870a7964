#pragma once

#include "fleet/facts/fleet.h"
#include "judge/verdict.h"

namespace runnerwatch::fleet {

// What the runs around a job show, where they have been read for its sake. It stands in for what the fleet knows.
struct Neighbours {
  compare::Results results;
  std::map<Id, std::string_view> covered_by;  // The kind of incident that would have taken the blame.
};

// The one verdict on a job that did not succeed. What is known of it weighs in this order: its annotations and log,
// an incident that took the blame for it, its other attempts, and the same job of other changes.
judge::Verdict verdict_on(const Fleet& fleet, const Run& run, const Job& job, const Neighbours* neighbours = nullptr);
// That verdict's, for a job of the fleet. Empty until its annotations have been read or refused.
std::optional<std::string> cause_of(const Fleet& fleet, const Job& job);

// A job that did not succeed, by as much of its verdict as the history keeps. Its wait is judged anew each time, since
// what is usual may be learnt only later.
struct FailedJob {
  std::string cause;  // Empty if it wasn't read.
  ScopedName pool;
  Duration unserved{};  // For which it waited, if it never started.
};

judge::Blame blame_for(const Fleet& fleet, const FailedJob& job);
// The infrastructure is to blame. Where its cause can't be read, it is lost if an incident interrupted it.
bool is_lost(const Fleet& fleet, const FailedJob& job, bool is_in_an_incident = false);
// All that those two need, for another thread.
Fleet copy_for_blaming(const Fleet& fleet);

// The kind of the incident that took the blame for it; empty if none has.
std::string_view covering_kind(const Fleet& fleet, Id job);

// Null if they can't be read.
judge::Clues clues_in(const std::vector<judge::Annotation>* annotations, const Job& job, const Policy& policy);
// What the job shows by itself.
judge::Evidence evidence_of(const Run& run, const Job& job);

}  // namespace runnerwatch::fleet

#pragma once

#include "fleet/facts/reports.h"

// Some autoscalers have each job ask for a label with its run's id. That number becomes *, so that such jobs are one
// queue and their machines one pool. So does what fleet/facts/one_off_labels.h finds.
namespace runnerwatch::fleet {

struct JobReport;

// A label that has held the id of its job's run.
struct RunLabel {
  Id run = 0;  // The latest.
  Time last_seen;
};

// Also notes such a label, to know it again on a machine whose run hasn't been read.
Labels without_own_run(Fleet& fleet, const Run& run, const JobReport& job, Time at);

// The labels that a job's runner has beyond those that the job asked for.
void note_labels_of_runner(Fleet& fleet, const std::string& scope, const Runner& runner, const Job& job);

struct OfferedLabels {
  Labels labels;
  Id run = 0;
};

OfferedLabels without_run(const Fleet& fleet, const std::string& scope, const Labels& offered);

// Whether the text has a number long enough to be a run's id.
bool may_hold_a_run_id(std::string_view text);
bool asks_for_own_run(const Job& job);
bool is_made_for_another_run(const Runner& runner, const Job& job);

}  // namespace runnerwatch::fleet

#pragma once

#include <map>
#include <set>

#include "fleet/facts/reports.h"

// Labels that an autoscaler makes up for one run or one job. The part that changes becomes *, so that such jobs are
// one queue and their machines one pool.
namespace runnerwatch::fleet {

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

// Labels without a run's id are known to be made up once enough of one form have come and gone.
struct OneOffLabels {
  // What labels with the same first word and number of words have in common.
  struct Form {
    std::vector<std::string> parts;  // Words and what separates them, with * for a word that changes.
    std::size_t shortest = 0;
    std::size_t longest = 0;
    int labels = 0;
    bool is_made_up = false;
    Time last_seen;
  };

  // A label that only one run has had.
  struct Use {
    Id run = 0;
    std::string runner;  // That has finished its job.
    bool is_counted = false;
    Time last_seen;
  };

  std::map<std::string, Form> forms;
  std::map<std::string, Use> uses;
  std::set<std::string> lasting;  // Two runs have had each, or a runner that stays.

  void note_use(const Labels& labels, Id run, Time at);
  void note_end(const Labels& labels, const std::string& runner);
  void note_lasting(const Labels& labels);

  bool has_any() const;
  Labels starred(const Labels& labels) const;
  // The run that the labels were made up for, or `unknown_run`.
  Id run_of(const Labels& labels) const;

  static constexpr Id unknown_run = -1;
};

// Counts the labels whose only runner has gone.
void count_one_off_labels(Fleet& fleet);

// A pool's or queue's name from before its label was known to be made up.
bool names_a_one_off_label(const Fleet& fleet, const ScopedName& name);

}  // namespace runnerwatch::fleet

#pragma once

#include <cstdint>

#include "base/time.h"
#include "fleet/facts/ids.h"

// Which workflows never use self-hosted runners, so that their runs need not be read.
namespace runnerwatch::fleet {

struct Workflow {
  std::uint64_t file = 0;  // A hash of its path.
  // Those that were read and had only hosted jobs. A self-hosted job sets it far below 0.
  int hosted_runs = 0;
  int unread_runs = 0;  // Since one was last read.
  Time last_seen;
};

// Of one owner's workflows with the same path, in all its repositories.
struct SamePathWorkflows {
  int hosted = 0;
  int self_hosted = 0;
};

// Returns how many of its runs went unread and may have had such a job too.
int note_self_hosted_job(Fleet& fleet, const Run& run);
// After its jobs have been read to their end.
void note_read_run(Fleet& fleet, const Run& run);
void note_unread_run(Fleet& fleet, const Run& run);
// Forgets old workflows, counts namesakes, and now and then chooses a run to be read as a sample.
void review_workflows(Fleet& fleet, Time now);

bool has_a_self_hosted_workflow(const Fleet& fleet, const Run& run);
// Its workflow has shown no self-hosted job, and nothing suggests that this run has one.
bool is_taken_for_hosted(const Fleet& fleet, const Run& run);
// It has ended, and its jobs are still to be read.
bool awaits_reading(const Fleet& fleet, const Run& run);

}  // namespace runnerwatch::fleet

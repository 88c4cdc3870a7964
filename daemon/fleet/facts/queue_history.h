#pragma once

#include <map>

#include "fleet/facts/lifetime.h"

namespace runnerwatch::fleet {

// What a label set's jobs have shown, kept while its queue is empty.
struct QueueHistory {
  struct Start {
    Time at;
    Time seen_at;
  };

  Time last_seen;
  // The latest of each repository, and under "" the latest on a runner that repositories share.
  std::map<std::string, Start> starts;
  std::string unlisted_runner;         // It took one of these jobs, and no watched list has shown it.
  bool unlisted_seen_at_work = false;  // If not, it may just have been deleted before the start.
  int listed_starts_since = 0;
  std::vector<std::string> unlisted_names;  // The last few.
  bool unlisted_ones_last = false;          // One took a second job, or worked through a listing that lacked it.

  // The latest time in which a fault held its jobs up.
  Time fault_from = never;
  Time fault_to = long_ago;

  // Its jobs have each had a machine of their own, which came and went unseen.
  bool shows_an_autoscaler() const { return !unlisted_ones_last && std::ssize(unlisted_names) >= Turnover::enough; }
};

void note_in_queue_history(Fleet& fleet, const Repo& repo, const Job& job, bool just_started);
// A list has shown it after all.
void forget_as_unlisted(Fleet& fleet, const std::string& runner_name);

}  // namespace runnerwatch::fleet

#pragma once

#include "fleet/facts/fleet.h"
#include "github/schedule/priority.h"

namespace runnerwatch::github {

// A runner that dies in mid-job, or a static one that falls idle, may have had a job that was never seen.
// That job may be in any run that is unread or unlisted, so those are then read early.
class JobSearch {
 public:
  JobSearch(const fleet::Fleet& fleet, Time now);

  // For a place where the job could be, and which was last read then.
  ReadTimes times_after(Time read_at) const;

 private:
  Time offline_since_ = never;
  Time lost_at_ = never;
  Time unseen_job_began_ = long_ago;  // The latest.
  Time unseen_job_ended_ = long_ago;
  Duration between_searches_{};
};

// When each run and its jobs should next be read. It holds for one moment of the fleet.
class JobReadTimes {
 public:
  JobReadTimes(const fleet::Fleet& fleet, Time now);

  ReadTimes for_jobs(const fleet::Run& run) const;
  // For the run itself, by id.
  When for_status(const fleet::Run& run) const;

 private:
  ReadTimes for_completed(const fleet::Run& run) const;
  ReadTimes for_hosted(const fleet::Run& run) const;
  ReadTimes for_unseen_jobs(const fleet::Run& run) const;
  ReadTimes for_audit(const fleet::Run& run) const;
  ReadTimes for_waiting(const fleet::Run& run, const fleet::Job& job) const;
  ReadTimes for_running(const fleet::Run& run, const fleet::Job& job) const;
  ReadTimes for_running_with_webhooks(const fleet::Run& run, const fleet::Job& job) const;
  Leeway leeway_of(const fleet::Run& run) const;
  const fleet::Job& oldest_beside(const fleet::Job& job) const;
  bool is_dormant(const fleet::Run& run) const;
  bool is_told_by_webhooks(const fleet::Run& run) const;

  const fleet::Fleet& fleet_;
  const fleet::Policy& policy_;
  Time now_;
  Duration longest_unread_;
  JobSearch search_;
  std::map<fleet::ScopedName, const fleet::Job*> oldest_in_queue_;
  std::set<fleet::Id> repos_with_long_waits_;
};

// A repository's runs that are probably over: webhooks show so, or they are unread and have had their time. One read of
// its list confirms that, where reads of their own would be many.
struct Ends {
  Time turn = never;
  Time first_created = never;
};

std::map<fleet::Id, Ends> ends_to_see(const fleet::Fleet& fleet);

}  // namespace runnerwatch::github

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
  Duration loss_period_{};
};

}  // namespace runnerwatch::github

#pragma once

#include <map>
#include <set>

#include "fleet/facts/fleet.h"
#include "github/schedule/job_search.h"

namespace runnerwatch::github {

// When each run and its jobs should next be read. It holds for one moment of the fleet.
class JobTurns {
 public:
  JobTurns(const fleet::Fleet& fleet, Time now);

  Turn for_jobs(const fleet::Run& run) const;
  // For the run itself, by id.
  When for_status(const fleet::Run& run) const;

 private:
  Turn for_completed(const fleet::Run& run) const;
  Turn for_unseen_jobs(const fleet::Run& run) const;
  Turn for_audit(const fleet::Run& run) const;
  Turn for_waiting(const fleet::Run& run, const fleet::Job& job) const;
  Turn for_running(const fleet::Run& run, const fleet::Job& job) const;
  Turn for_hooked_and_running(const fleet::Run& run, const fleet::Job& job) const;
  Worth worth_of(const fleet::Run& run) const;
  const fleet::Job& oldest_beside(const fleet::Job& job) const;
  bool is_dormant(const fleet::Run& run) const;
  bool is_hooked(const fleet::Run& run) const;

  const fleet::Fleet& fleet_;
  const fleet::Policy& policy_;
  Time now_;
  Duration longest_unread_;
  JobSearch search_;
  std::map<fleet::ScopedName, const fleet::Job*> oldest_in_queue_;
  std::set<fleet::Id> repos_with_long_waits_;
};

// A repository's runs that webhooks show to be over. One read of its list confirms that, where their audits would be
// many.
struct Ends {
  Time turn = never;
  Time first_created = never;
};

std::map<fleet::Id, Ends> ends_to_see(const fleet::Fleet& fleet);

}  // namespace runnerwatch::github

#pragma once

#include "fleet/observe/observer.h"
#include "github/api/run_link.h"
#include "github/schedule/neighbourhood.h"

namespace runnerwatch::github {

// The reads that tell which run a concurrency group keeps another waiting for.

// The next one for each run that is pending.
Wants reads_of_holds(const fleet::GatheredRuns& gathered, const std::string& repo, const std::set<Read>& made);

bool is_read_of_a_hold(const Read& read);
// Null if the read failed.
void take_hold(fleet::GatheredRuns& gathered, const Read& read, const Listing* listing);

// The reads that it takes to explain one job, run or pull request, beyond what the fleet knows.
class Inquiry {
 public:
  enum class Asker {
    command,     // It is told lines of the log, and looks at other repositories, since no incident is known.
    api_client,  // Of the daemon.
  };

  Inquiry(const fleet::Fleet& fleet, const fleet::Repo& repo, const Focus& focus, Asker asker, Time now);

  // A finished job's clues don't change, nor do the jobs of a finished attempt.
  void learn_from(const Inquiry& earlier);
  // The reads that are to be made next. There are none once it is done.
  const Wants& wants() const { return wants_; }
  void reconsider(const fleet::Fleet& fleet);
  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at);
  void failed(const fleet::Fleet& fleet, const Read& read, const fleet::Failure& failure);

  const fleet::GatheredRuns& gathered() const { return gathered_; }
  const fleet::Repo& repo() const { return repo_; }
  const Focus& focus() const { return focus_; }
  Time asked_at() const { return asked_at_; }
  // Whether the gathered runs hold the jobs that are asked about.
  bool has_the_jobs() const;
  // Why it doesn't, unless the budget is why.
  const std::optional<fleet::Failure>& failure() const { return failure_; }
  const std::optional<fleet::Failure>& failure_of_annotations() const { return failure_of_annotations_; }

 private:
  void adopt_known_run(const fleet::Fleet& fleet, fleet::Id id, Time now);
  void take_run(fleet::Observer& observer, const fleet::RunReport& report, Time at);
  void take_jobs(fleet::Observer& observer, fleet::Run& run, std::vector<fleet::JobReport> reports, Time at);
  void take_failure(const fleet::Fleet& fleet, const Read& read, const Listing* listing);
  void take_absence_of_runs(const Read& read);
  void want_jobs();
  void want_clues();
  void look_around(const fleet::Fleet& fleet);
  void want(const Read& read, Query query);
  void want_of_run(const Read& read, const fleet::Run& run) { want(read, query_of_run(read, repo_.name, run)); }
  void want_failures(Endpoint endpoint, std::ptrdiff_t most);
  template <typename Visit>
  void each_job_asked_about(Visit visit);

  fleet::Repo repo_;
  Focus focus_;
  Asker asker_;
  Time asked_at_;
  fleet::Id run_;  // If it is about only one, and that is known.
  std::optional<fleet::JobReport> job_;
  std::string commit_;  // Of the pull request, or as it is asked about.
  fleet::GatheredRuns gathered_;
  std::optional<Neighbourhood> neighbourhood_;
  std::set<Read> made_;
  std::set<fleet::Id> sampled_;            // The jobs whose logs it has considered.
  std::set<fleet::Id> logs_to_try_again_;  // By the next inquiry.
  Wants wants_;
  std::map<fleet::Id, judge::Clues> earlier_clues_;
  std::map<fleet::Id, fleet::Run> earlier_runs_;
  std::optional<fleet::Failure> failure_;
  std::optional<fleet::Failure> failure_of_annotations_;
};

}  // namespace runnerwatch::github

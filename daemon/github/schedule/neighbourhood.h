#pragma once

#include "fleet/blame/gathered_runs.h"
#include "fleet/facts/fleet.h"
#include "github/schedule/run_reader.h"

namespace runnerwatch::github {

// Reads the runs around a job, to see whether its runner, its pool or its base branch was failing, or whether its
// labels have been served.
class Neighbourhood {
 public:
  // The job has failed, or waits.
  Neighbourhood(const fleet::Repo& repo, const fleet::Run& run, const fleet::Job& job, Duration window,
                bool with_other_repos);

  // Adds the reads that could help, as far as they are known yet, those that have been made too.
  void want(const fleet::GatheredRuns& gathered, Wants& wants) const;
  // Null if the read has failed.
  void take(fleet::GatheredRuns& gathered, const Read& read, const Listing* listing, const fleet::Policy& policy);

 private:
  struct Listed {
    fleet::Id repo = 0;
    fleet::RunReport run;
  };

  std::vector<const Listed*> runs_around_failure() const;
  std::vector<const Listed*> runs_before_wait() const;
  // Of the same workflow on the branch that the change is for, the latest first.
  std::vector<const Listed*> runs_of_base() const;
  void want_early_failures(const fleet::GatheredRuns& gathered, Wants& wants) const;
  void want_failures_of_base(const fleet::GatheredRuns& gathered, Wants& wants) const;

  std::string owner_;
  fleet::Id own_repo_;
  fleet::Id workflow_;
  std::vector<std::uint32_t> bases_;
  fleet::Job job_;
  Duration window_;
  bool with_other_repos_;
  std::map<fleet::Id, std::string> repos_;
  std::size_t lists_left_;
  std::map<fleet::Id, Listed> listed_;
};

}  // namespace runnerwatch::github

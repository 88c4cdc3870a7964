#pragma once

#include <utility>

#include "fleet/history/records.h"

namespace runnerwatch::fleet {

// Carrying what is known over a reload or a restart.

// Drops what the new policy doesn't watch, adds what it does, and puts each runner in its pool again.
void change_policy(Fleet& fleet, const Policy& policy);

// Another server's runners, runs and ids have nothing to do with this one's.
bool was_read_elsewhere(const Fleet& fleet, const std::string& server);

// A stored fleet tells what to expect. No source counts as seen until it has been read again.
Fleet resume(Fleet stored, const Policy& policy, const std::string& server, Time now);

// The one writer of the fleet's facts. All others see them as const, and hand back what they were shown to name it.
// `at` is when the request was sent: what it shows was true then or later. Taking in the same thing twice changes
// nothing, and an older reading never undoes a newer one.
class Observer {
 public:
  explicit Observer(Fleet fleet) : fleet_(std::move(fleet)) {}

  const Fleet& fleet() const { return fleet_; }
  void take_policy(const Policy& policy) { change_policy(fleet_, policy); }
  void start_over(const Policy& policy, const std::string& server, Time now) {
    fleet_ = resume({}, policy, server, now);
  }

  // For a read whose failure means nothing more.
  void take_success(const Health& health, Time at) { own(health).succeed(at); }
  void take_failure(const Health& health, const Failure& failure, Time at) { own(health).fail(failure, at); }

  void take_runners(const RunnerList& known, const std::vector<RunnerReport>& listing, Time at);
  void take_runner(const RunnerList& known, const RunnerReport& report, Time at);
  void take_deletion_of_runner(const RunnerList& list, Id runner, Time at);
  void take_failure_of_runners(const RunnerList& known, const Failure& failure, Time at);
  // Adds the repository's own runner list to those that are read.
  void expect_own_runners(const Repo& repo);

  void take_repos(const std::string& org, const std::vector<RepoReport>& listing, Time at);
  // One that is watched by name learns its id, so that it is still known after it has been renamed.
  void take_identity(const Repo& repo, const RepoReport& report);
  void take_runs(const Repo& known, const std::vector<RunReport>& listing, Time at);
  // `last_look` is when the same list was read before.
  void take_run(const Repo& known, RunReport report, Time at, Time last_look = long_ago);
  void take_failure_of_runs(const Repo& known, const Failure& failure, Time at);
  void search_before(const Repo& repo, std::optional<Time> created);

  void take_jobs(const Run& known, const std::vector<JobReport>& listing, Time at);
  void take_job(const Run& known, JobReport report, Time at);
  // It has been seen again, and has not changed.
  void confirm(const Run& run, Time at) { own(run).listed_at = at; }
  void confirm(const Job& job, Time at) { own(job).seen_at = at; }
  void take_deletion_of_job(const Run& run, Id job);
  void take_failure_of_jobs(const Run& known, const Failure& failure, Time at);
  // It may come late, twice or out of order. Returns false if the repository isn't watched.
  bool take_webhook(JobHint hint, Time now);

  // What a job's annotations, and later its log, point to.
  void take_clues(const Job& failed, judge::Clues clues, Time at);
  void do_without_annotations(const Job& job, Time at);
  void take_refusal_of_annotations(const Repo& repo, Time until);
  // An incident of this kind is to blame for the job, which may have been forgotten.
  void take_blame(const std::string& scope, std::string_view kind, Id run, Id job);
  // Such waits must not become usual.
  void take_fault_in_queue(const ScopedName& queue, Time from, Time to);

  void take_groups(const Org& org, const std::vector<GroupReport>& listing);
  void take_members(const Group& group, const std::vector<RepoReport>& listing);
  void take_members(const Group& group, const std::vector<RunnerReport>& listing);
  void take_larger_runners(const Org& org, Labels names) { own(org).hosted_labels = std::move(names); }

  void take_latest_version(const Version& latest, Time at);
  void take_cutoff(const Version& version, const CutoffReport& cutoff, Time at) {
    fleet_.versions.cutoffs[version] = cutoff;
    fleet_.versions.cutoff_reads[version].succeed(at);
  }
  // A refusal is usual: it means that none is known.
  void take_failure_of_cutoff(const Version& version, const Failure& failure, Time at) {
    Health& health = fleet_.versions.cutoff_reads[version];
    failure.is_refusal() ? health.succeed(at) : health.fail(failure, at);
  }
  void take_runner_version(const Job& job, const Version& version);
  void take_version_warning(const Job& job, const VersionWarning& warning);

  void take_clock_lead(Duration lead) { fleet_.github_clock_lead = lead; }
  void take_drain(const std::string& runner, OutOfService drain);
  void take_return(const std::string& runner, Time at);
  void take_credentials(std::map<std::string, Credential> by_name) { fleet_.credentials = std::move(by_name); }
  void take_credential(const std::string& name, const Credential& credential) { fleet_.credentials[name] = credential; }
  void use_credential(const Scope& scope, const std::string& name) { own(scope).credential = name; }
  void take_status_page(StatusPage page) { fleet_.status_page = std::move(page); }
  void take_prometheus(Prometheus prometheus) { fleet_.prometheus = std::move(prometheus); }
  void take_host_evidence(HostEvidences evidence) { fleet_.host_evidence = std::move(evidence); }

  // A run from before the watching began is no part of the fleet. It goes to the history and the baselines alone.
  void record_run(const Repo& repo, const RunReport& run);
  // Gives it those of the listed jobs that ended on a self-hosted runner, or while waiting for one.
  void place_past_jobs(Run& run, const std::vector<JobReport>& listing);
  void record_past_jobs(const Run& run);
  void take_unfilled(const Repo& repo, const Unfilled& unfilled) { own(repo).unfilled = unfilled; }

  // Before reads are planned: notes what the rules now need read, and forgets what was read for a need that has passed.
  void note_needs(Time now);
  // Forgets what has aged out, and notes the scopes that have now been read once.
  void tidy(Time now);

  // Since the last call. A job's cause is among the events once no log is awaited for it.
  std::vector<JobEvent> take_out_events();
  Records take_out_records() { return std::exchange(records_, {}); }

 private:
  // It is a part of `fleet_`.
  template <typename Fact>
  static Fact& own(const Fact& fact) {
    return const_cast<Fact&>(fact);
  }

  void take_end(Run& run, Job& job, Time at);
  // A webhook tells of a job before any list shows its runner.
  void link_if_listed(Job& job);
  void audit_webhooks(Repo& repo, Time changed, Time at);
  void revise_verdict(Job& job);
  // Samples the logs that are awaited, and gives up on those that the budget had no room for.
  void choose_logs(Time now);
  void note_end_on_runner(const Job& job);
  void note_result(Id repo, const JobRecord& job, compare::KindKey kind);
  void compare_if_due(Time now);
  void note_needed_lists(Time now);
  void sum_up_lists_of_user(const RunnerList& placeholder, Time now);
  void reconsider_jobs(Time now);

  Fleet fleet_;
  std::vector<JobEvent> events_;
  Records records_;
  // The results since the last comparison.
  struct {
    int all = 0;
    int failures = 0;
    int telling = 0;  // Those, and passes that may end a fault.
    bool has_proof = true;
  } uncompared_;
};

}  // namespace runnerwatch::fleet

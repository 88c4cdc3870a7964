#pragma once

#include "fleet/facts/host_evidence.h"
#include "fleet/facts/pools.h"
#include "fleet/facts/queue_history.h"
#include "fleet/facts/run.h"
#include "fleet/facts/runner.h"
#include "fleet/facts/scope.h"
#include "fleet/facts/usual.h"

// What is known of the fleet, and how fresh it is. Only the Observer changes it.
namespace runnerwatch::fleet {

struct Fleet {
  Fleet() = default;
  Fleet(Policy what_to_watch, Time now);

  Policy policy;
  std::string server;  // The API's address.
  Time started;
  Time sampled_at = long_ago;  // See `review_workflows`.
  Duration github_clock_lead{};

  std::map<std::string, Credential> credentials;  // By name.
  std::map<std::string, Scope> scopes;
  std::map<std::string, Org> orgs;
  std::map<std::string, RunnerList> lists;     // By owner.
  std::map<std::string, OutOfService> drains;  // By the runner's name.
  std::map<ScopedName, ScaleSet> scale_sets;
  std::map<ScopedName, Pool> pools;
  PoolsByLabel pools_by_label;
  std::map<Id, Repo> repos;
  std::map<Id, Run> runs;
  std::map<ScopedName, QueueHistory> queues;
  baseline::Baselines baselines;
  Usual usual;
  compare::Results results;  // Not stored: a start takes them from the history.
  compare::Comparison comparison;
  Versions versions;
  StatusPage status_page;
  Prometheus prometheus;
  HostEvidences host_evidence;
  std::size_t bulk_of_all_jobs = 0;  // See `most_bulk`.
  bool has_deep_queues = false;      // So many jobs wait that further ones are sampled and counted.

  // Planning and evaluating walk all of it, so a large fleet has them less often. The promised delays allow for that.
  bool is_large() const { return runs.size() > 200; }
  // Whether runners or jobs are filed under this name.
  bool knows_scope(const std::string& name) const { return scopes.contains(name) || orgs.contains(name); }

  // By GitHub's id; null if it isn't watched.
  const Repo* repo_with_id(Id id) const;
  const Repo& repo_of(const Job& job) const { return repos.at(runs.at(job.run).repo); }
  // Null if it isn't followed.
  const Job* find_job(Id run, Id job) const { return runs.contains(run) ? find_in(runs.at(run).jobs, job) : nullptr; }
  const Thresholds& thresholds(const Job& job) const { return policy.thresholds(job.pool); }
  // The repository's own list first, then its organisation's, then the enterprises'.
  std::vector<const RunnerList*> lists_serving(const Repo& repo) const;
  // The list that holds the runner of this name for the repository's jobs, or null.
  const RunnerList* list_holding(const Repo& repo, const std::string& runner_name) const;
  // Null if it has none, or that runner is in no list now.
  const Runner* runner_of(const Job& job) const;
  Runner* runner_of(const Job& job);
  // Null if it is in service.
  const OutOfService* drain_of(const std::string& runner_name, std::string_view list = "") const {
    const OutOfService* drain = find_in(drains, runner_name);
    return drain && drain->returned_at == never && drain->is_in(list) ? drain : nullptr;
  }
  const OutOfService* drain_of(const std::string& runner_name, const Repo& served) const;
  std::optional<Version> latest_version(const Thresholds& thresholds) const;
  // How long a finished run is kept, so that its jobs are not counted again.
  Duration job_memory() const { return std::max<Duration>(policy.longest(&Thresholds::failure_window), 30min); }
  // What ended before this was counted when the run was last followed, if it was forgotten and is met again.
  Time met_anew_from(const Run& run) const { return run.first_seen - job_memory(); }
};

}  // namespace runnerwatch::fleet

#pragma once

#include "fleet/facts/groups.h"
#include "fleet/facts/one_off_labels.h"
#include "fleet/facts/webhooks.h"
#include "fleet/facts/workflows.h"

namespace runnerwatch::fleet {

// What is known of an organisation or enterprise, chiefly who may use which runners.
struct Org {
  Health hosted_health;
  Labels hosted_labels;                        // Of GitHub's larger runners.
  Labels hosted_labels_seen;                   // Likewise, from the names of their machines, which takes no permission.
  std::map<std::string, RunLabel> run_labels;  // With * for the id.
  OneOffLabels one_off_labels;
  std::map<std::uint64_t, SamePathWorkflows> namesakes;  // By `Workflow::file`.
  bool groups_wanted = false;                            // A job has waited long. At other times they are not known.
  Health groups_health;
  std::map<Id, Group> groups;
  std::map<Id, std::string> covered_jobs;  // The latest that incidents took the blame for, with their kinds.
};

struct Scope {
  enum class Kind { org, user, repo, enterprise };

  bool lists_repos() const { return kind == Kind::org || kind == Kind::user; }

  Kind kind = Kind::org;
  std::string credential;
  Webhooks webhooks;
  bool leaves_out_repos = false;
  Health repositories;
  // Each is the latest result across all the scope's repositories, runs or jobs.
  Health run_lists;
  Health job_lists;
  Health annotations;
  Time last_run_list_failure = long_ago;
  Time last_job_list_failure = long_ago;
  bool jobs_read_once = false;
};

struct Versions {
  std::optional<Version> latest;
  Time latest_since = long_ago;
  Health health;
  std::set<Version> in_use;
  std::map<Version, CutoffReport> cutoffs;  // On GitHub's clock.
  std::map<Version, Health> cutoff_reads;
};

// What GitHub's status page last said of Actions.
struct StatusPage {
  std::string trouble;  // Such as "a partial outage"; empty if there is none.
  Time trouble_since;
  Time trouble_seen_at = long_ago;  // Also once it is over.
  Time read_at = long_ago;
  std::string error;  // Why the last read failed.
};

struct Credential {
  std::string scope;  // The first that uses it.
  bool answered = false;
  std::optional<Time> expires;
  std::optional<std::int64_t> hourly_limit;
};

}  // namespace runnerwatch::fleet

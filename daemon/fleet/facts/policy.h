#pragma once

#include <algorithm>
#include <bitset>
#include <map>

#include "compare/comparison.h"
#include "fleet/facts/ids.h"
#include "fleet/facts/labels.h"
#include "fleet/facts/version.h"
#include "judge/cause.h"

namespace runnerwatch::fleet {

// A weekly stretch of local time in which a pool is meant to be offline.
struct OffHours {
  std::bitset<7> days;    // On which it begins; Monday is 0.
  Duration from{};        // On the wall clock, since midnight.
  Duration to = one_day;  // On the next day if it is before `from`.
  std::string timezone = "UTC";

  bool covers(Time time) const;
};

bool is_time_zone(const std::string& name);

// The `detect` keys of the configuration.
struct Thresholds {
  Duration offline_after = 5min;
  Duration queue_wait = 10min;
  std::optional<Duration> busy_wait;  // Else by what is usual.
  Duration blind_after = 5min;
  Duration failure_window = 30min;
  Duration forget_after = 7 * one_day;
  std::optional<Version> latest_version;  // Else GitHub's.
  unsigned versions_behind = 2;
  double lost_share = 0.02;
  double lost_share_critical = 0.10;
  std::vector<std::string> disable;        // Kinds of incident.
  std::vector<std::string> ignore_labels;  // Globs.

  Duration offline_after_in_job() const { return std::min<Duration>(offline_after, 2min); }
  // For which a runner may be idle between two jobs. On a real fleet, one handover in fifty takes nearly a minute.
  Duration handover() const { return std::min<Duration>(queue_wait / 2, 3min); }
  bool raises(std::string_view kind) const;
  bool ignores(const Labels& labels) const;
  bool operator==(const Thresholds&) const = default;
};

// Thresholds with no key of their own. `./dev bench sweep` shows what flapping_drops, stuck_for and odds
// trade.
struct Tuning {
  std::size_t flapping_drops = 4;
  Duration flapping_window = 1h;
  Duration stuck_for = 30min;  // With no job, or beyond the job's longest run.
  int stuck_factor = 3;
  int runs_to_know_a_job = 5;
  double odds = compare::usual_odds;
  // An ephemeral runner's disk goes with it, and one job can fill any disk. Several in a pool point to the image.
  std::size_t full_ephemeral_disks = 3;
};

// An entry of `pools` in the configuration.
struct PoolRule {
  std::string name;
  Labels labels;
  std::string runners;  // A glob.
  std::string scope;    // Empty for each scope.
  std::optional<bool> ephemeral;
  std::size_t min_online = 0;
  std::optional<double> cost_per_hour;  // Of a busy runner.
  Thresholds detect;
  std::vector<OffHours> off_hours;
  std::string owner;
  std::string runbook;  // An address.

  bool is_off(Time time) const;
};

// Which of an account's repositories are watched, and how.
struct RepoRule {
  std::vector<std::string> include;  // Globs; none takes all.
  std::vector<std::string> exclude;
  std::optional<bool> own_runners;  // Whether to read each one's own runners; else once its jobs suggest some.

  bool takes(const std::string& full_name) const;
  bool operator==(const RepoRule&) const = default;
};

// What to watch, and what counts as wrong there.
struct Policy {
  std::vector<std::string> orgs;   // In lower case, as are the repositories.
  std::vector<std::string> repos;  // "owner/name"
  std::vector<std::string> users;
  std::vector<std::string> enterprises;        // "enterprises/name"
  std::map<std::string, RepoRule> repo_rules;  // By organisation or user.
  std::string web_url = "https://github.com";
  std::string page_url;  // Where people reach the status page, if that is known.
  Duration interval = 30s;
  Duration fill_history = 7 * one_day;  // How far back the history is filled in when a repository is first read.
  Thresholds detect;
  Tuning tuning;
  std::vector<PoolRule> pools;
  judge::OperatorRules causes;
  bool reruns_lost_jobs = false;
  // The longest that any rule waits for further readings, whatever its threshold.
  Duration patience = 1000 * one_day;
  // The wait from which a job's cause is looked into. If it is empty, shortly before `queue_wait` ends.
  std::optional<Duration> look_for_cause_after;

  // Within this a job that waits is promised to be an incident.
  Duration promised_for_a_wait(Duration queue_wait) const { return queue_wait + 2 * interval; }

  bool can_wait() const { return patience > 0s; }
  bool has_lasted(Duration so_far, Duration threshold) const {
    return std::max(so_far, Duration{}) >= std::min(threshold, patience);
  }

  std::vector<std::string> watched() const;

  // Whether all of this organisation's or user's repositories are watched, as one scope.
  bool watches_account(const std::string& name) const;
  std::optional<bool> reads_own_runners(const std::string& scope) const;

  bool applies(const PoolRule& rule, const std::string& scope) const;
  // Null if the pool isn't configured.
  const PoolRule* rule_of(const ScopedName& pool) const;
  const Thresholds& thresholds(const ScopedName& pool) const;
  // Across all pools.
  Duration shortest(Duration Thresholds::* key) const;
  Duration longest(Duration Thresholds::* key) const;
};

bool is_enterprise(const std::string& name);
bool is_repository(const std::string& name);

// "acme" for "Acme/app" and for "acme". An enterprise is its own owner.
std::string owner_of(const std::string& name);

bool watches_repo(const Policy& policy, const std::string& scope, const std::string& full_name);

}  // namespace runnerwatch::fleet

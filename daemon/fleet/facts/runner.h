#pragma once

#include "base/collections.h"
#include "base/text.h"
#include "fleet/facts/health.h"
#include "fleet/facts/lifetime.h"
#include "fleet/facts/policy.h"

namespace runnerwatch::fleet {

// For how long, and how often, a runner is offline.

struct Presence {
  bool ever_online = false;
  Time offline_since = never;
  Duration offline_for{};       // As far as readings vouch for it: time spent blind or in off hours doesn't count.
  bool off_duty = false;        // Offline in its pool's off hours.
  Time last_online = long_ago;  // The reading before it went offline.
  Time returned_at = long_ago;  // The reading that last showed it back.
  Time back_from_loss_at = long_ago;
  Duration away_before_work{};  // A new job can show that it is back before the list does.
};

struct Flapping {
  Time dropped_at = never;  // When it went offline from idle, until it returns.
  std::vector<Time> drops;  // Those that it returned from.
};

// After a reading, which vouches for this much of the time since the one `before`.
void note_status(const Policy& policy, const ScopedName& pool, Runner& runner, const RunnerReport& before,
                 Duration vouched, Time at);
// Its jobs outrank a runner's flags: one that works is alive, whatever the list says.
void note_work(Runner& runner, Time worked_at);

// When a runner has been idle and at work, by its flag and by its jobs.
struct Work {
  Time idle_since = never;
  Time last_idle = long_ago;
  Time busy_since = never;
  Time last_busy = long_ago;
  Time last_work = long_ago;  // The latest sign of life from its jobs.
  Time last_job_end = long_ago;
  Time last_success = long_ago;
  // If it is static: by when its last work that no job has shown had begun, and had ended.
  Time unseen_job_began = long_ago;
  Time unseen_job_ended = long_ago;
};

struct Runner : RunnerReport {
  Time first_seen;
  Time seen_at;
  int absences = 0;                       // Listings in a row that it was missing from.
  bool to_confirm = false;                // Its absence is to be confirmed by id.
  std::optional<Version> learnt_version;  // From its jobs, where the list has none.
  Time version_learnt_at = long_ago;
  Time version_changed_at = long_ago;

  // Where fleet/facts/pools.h has placed it.
  std::string pool;
  std::string scale_set;
  Labels offered;       // Its own labels, and those learnt of its scale set.
  Id made_for_run = 0;  // The run whose id is in one of its labels.
  bool ephemeral = false;

  Work work;
  Service service;
  Presence presence;
  Flapping flapping;

  // Listed as offline, yet its jobs have moved on since.
  bool works_offline() const { return offline() && presence.offline_since == work.last_work; }
  // It is kept until that is certain, but no longer counted. An ephemeral one that was at work has surely finished.
  bool seems_gone() const {
    const bool once_is_enough = ephemeral ? busy : !to_confirm;
    return online && absences > (once_is_enough ? 0 : 1);
  }
  // In two readings, where the policy has the patience for a second.
  bool stays_idle(const Policy& policy) const {
    return work.idle_since != never && policy.has_lasted(seen_at - work.idle_since, 1ms);
  }
  // For one that is idle: its last job and any reboot after it, or its coming. A later blip changes nothing.
  Time free_since() const {
    const Time worked = std::max(work.last_busy, work.last_job_end);
    return std::max({worked, std::min(presence.returned_at, worked + 5min), presence.back_from_loss_at,
                     service.newcomer ? first_seen : long_ago});
  }
  // It stays idle, and not merely between two jobs.
  bool is_free(const Policy& policy, const Thresholds& thresholds) const {
    return stays_idle(policy) && policy.has_lasted(seen_at - free_since(), thresholds.handover());
  }
  // Longer than a weekend for which a machine is switched off.
  bool is_dead_for_days(Time now) const { return offline() && presence.offline_since <= now - 3 * one_day; }
};

// A runner that has been drained. It raises nothing, and costs no availability.
struct OutOfService {
  std::string reason;
  std::string by;
  std::string story;  // That it was in then, if any.
  Time since;
  Time until = never;
  Time returned_at = never;  // What it did before then is no news.
  Labels offered;            // Before a drain took any.
  std::string list;          // Its owner, since another list may have a runner of that name.

  // An owner that isn't known passes for any.
  bool is_in(std::string_view owner) const { return list.empty() || owner.empty() || list == owner; }
};

// The runners registered to an enterprise, an organisation or a repository.
struct RunnerList {
  std::string owner;  // "acme" or "acme/app"
  std::string scope;
  bool on_demand = false;  // Read only because a repository's jobs suggest that it has runners of its own.
  bool suggested = false;  // They do so now.
  // A user has no runners. This empty list's health is that of the repositories' lists.
  bool is_placeholder = false;
  bool gives_versions = false;
  std::string server;  // The API that it was read from; empty until it has been.
  Health health;
  std::map<std::string, Runner> runners;        // By name, which survives registering again.
  std::map<std::string, Turnover> turnovers;    // By the labels that runners share.
  std::map<std::string, Departure> departures;  // By name, as are the leavers.
  std::map<std::string, Leaver> leavers;

  bool of_repository() const { return is_repository(owner); }
  // Each hundred is a request, which is charged whenever one of them changes.
  bool is_long() const { return runners.size() > 500; }
  // A watched repository is served by its organisation's list too.
  bool serves(const std::string& watched) const { return scope == watched || watched.starts_with(owner + "/"); }
  Duration period(Duration interval) const { return is_long() ? 5 * interval / 2 : interval; }
};

}  // namespace runnerwatch::fleet

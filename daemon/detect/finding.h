#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/time.h"
#include "fleet/facts/host_evidence.h"
#include "fleet/facts/ids.h"
#include "fleet/facts/version.h"

namespace runnerwatch::detect {

enum class Severity { info, warning, critical };

enum class Resolution { recovered, jobs_cancelled, runners_removed, window_passed, unwatched };

std::string_view name_of(Severity severity);
std::string_view name_of(Resolution resolution);

// What makes two findings the same incident.
struct Key {
  std::string kind;
  std::string scope;
  std::string subject;  // The pool, queue or version, where the kind has one.

  auto operator<=>(const Key&) const = default;
};

struct Link {
  std::string title;
  std::string url;
};

struct RunnerRef {
  std::string name;
  fleet::Id id = 0;
  std::string list;  // Its owner; empty if the runner is in no list.
  bool ephemeral = false;
  std::optional<fleet::LossWindow> lost;  // If its machine may show why.
};

// One that was stored in format 1 may have only its id, or only its repository.
struct JobRef {
  fleet::Id id = 0;
  fleet::Id run = 0;
  std::string repo;
  std::string name;
  std::string url;
  std::string runner;
  bool failed = false;  // And not by its own fault, or by anyone's wish.
  bool is_running = false;
};

// Why a runner stopped, as its machine shows it.
struct RunnerCause {
  std::string runner;
  HostCause cause = HostCause::host_down;
  std::string detail;
  std::string node;
};

// The jobs of one repository in one queue.
struct Waiting {
  std::string runs_on;
  std::string repo;
  std::size_t jobs = 0;
  Duration longest{};
  bool overdue = false;
};

struct NoDetails {};
struct HeartbeatLoss {
  bool from_past_jobs = false;  // Nothing is wrong with its runners as they are listed now.
  bool pool_is_down = false;    // Every runner of its static pool is lost.
  Time latest_loss = long_ago;
};
struct TooFewRunners {
  bool autoscaled = false;
};
// What starved a queue has been mended, and its jobs are being worked off.
struct Drain {
  Time since;
  std::size_t shortest = 0;
  Time shortest_at;
};
struct Starvation {
  std::size_t waiting = 0;
  bool may_be_a_typo = false;
  std::optional<Drain> drain;
  bool is_full = false;  // Its runners are getting through their jobs.
};
struct OldVersion {
  fleet::Version version;
  std::optional<fleet::Version> latest;
  std::optional<Time> cutoff;
};
struct Expiry {
  Time at;
};
struct Lag {
  Duration late_by{};
};

// What only one kind has. It is stored by its place here, so a new one goes last.
using Details = std::variant<NoDetails, HeartbeatLoss, TooFewRunners, Starvation, OldVersion, Expiry, Lag>;

// Something that is wrong now. Its texts are plain, and hold names just as GitHub gave them.
struct Finding {
  // Beyond these, it keeps only one job of each further repository.
  static constexpr std::size_t most_jobs = 1000;

  Key key;
  Severity severity = Severity::warning;
  std::string pool;
  std::string pool_title;  // What people are shown in its place, if anything.
  std::string cause;
  std::optional<Key> caused_by;

  std::string title;    // A noun phrase that doesn't change while it lasts.
  std::string summary;  // One sentence that stands alone.
  std::string impact;
  std::vector<std::string> evidence;
  std::string advice;
  std::vector<Link> links;

  Time since;
  std::optional<Time> onset;       // When most of it began, if some is older.
  Time confirmed_at;               // The latest reading that showed it.
  std::vector<RunnerRef> runners;  // By name.
  std::vector<JobRef> jobs;        // By id.
  std::vector<Waiting> waiting;    // What it holds up.
  std::vector<RunnerCause> host_causes;
  std::vector<std::string> pools;  // Of its runners, where it spans several.
  Details details;

  // Null for another kind.
  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&details);
  }

  void add(RunnerRef runner);
  void add(JobRef job);
  bool names(const std::string& runner) const;
  bool has_job(fleet::Id job) const;
  std::vector<std::string> runner_names() const;
  std::vector<fleet::Id> job_ids() const;
  std::vector<std::string> repos() const;

  // Whether its runners change without that being news.
  bool churns() const;
  // The cause that makes it like or unlike another of its kind. That of its machines comes later, and may differ.
  std::string_view sort() const { return host_causes.empty() ? std::string_view(cause) : ""; }
  bool drains() const { return as<Starvation>() && as<Starvation>()->drain; }
  bool is_a_full_queue() const { return as<Starvation>() && as<Starvation>()->is_full; }
  bool is_usual_congestion() const { return is_a_full_queue() && severity == Severity::info; }
  // By which it is worse or better at one severity: its waiting jobs, its minutes of delay, its runners, or its pools.
  std::size_t extent() const;
  // Whether the waits in its queue come of a fault, and so must not become usual.
  bool is_a_fault_of_a_queue() const;
  // Empty unless it is about a queue.
  std::string runs_on() const { return as<Starvation>() ? key.subject : ""; }
  std::optional<Time> deadline() const;
};

// How a finding ended, and a sentence that says so truthfully.
struct Ending {
  Resolution resolution = Resolution::recovered;
  std::string outcome;
};

}  // namespace runnerwatch::detect

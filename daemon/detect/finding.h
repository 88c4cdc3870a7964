#pragma once

#include "base/enums.h"
#include "detect/clue.h"
#include "detect/details.h"

namespace runnerwatch::detect {

// What sort of machines a finding is about, so that its advice fits them.
struct Machines {
  void add(const fleet::Runner& runner);
  void add(const fleet::Fleet& fleet, const fleet::Job& job);

  std::set<fleet::System> systems;
  bool are_autoscaled = true;  // All of them, so there is no service of theirs to mend.
};

BOOST_DEFINE_ENUM_CLASS(Severity, info, warning, critical)

BOOST_DEFINE_ENUM_CLASS(Resolution, recovered, jobs_cancelled, runners_removed, window_passed, unwatched)

// What makes two findings the same incident.
struct Key {
  std::string kind;
  std::string scope;
  std::string subject;  // The pool, queue or version, where the kind has one.

  auto operator<=>(const Key&) const = default;
};

struct RunnerRef {
  std::string name;
  fleet::Id id = 0;
  std::string list;  // Its owner; empty if the runner is in no list.
  bool ephemeral = false;
  std::optional<fleet::LossWindow> lost;  // If its machine may show why.
  Time since = long_ago;                  // Its own part, where that is known. Not stored.
};

// One that was stored in format 1 may have only its id, or only its repository.
struct JobRef {
  fleet::Id id = 0;
  fleet::Id run = 0;
  std::string repo;
  std::string name;
  std::string url;
  std::string runner;
  bool failed = false;  // And is lost, with no newer run in its place.
  bool is_running = false;
  fleet::Id repo_id = 0;  // As the fleet keys it.
};

// Why a runner stopped, as its machine shows it.
struct RunnerCause {
  std::string runner;
  HostCause cause = HostCause::host_down;
  std::string node;
  fleet::HostSign sign;
  std::string detail;  // text/ gives it, and it is stored in the sign's place.
};

// The jobs of one repository in one queue.
struct Waiting {
  std::string runs_on;
  std::string repo;
  std::size_t jobs = 0;
  Duration longest{};
  bool overdue = false;
};

// Something that is wrong now. text/ words it; the only sentences in it are those of a failed read.
struct Finding {
  // Beyond these, it keeps only one job of each further repository.
  static constexpr std::size_t most_jobs = 1000;

  Key key;
  Severity severity = Severity::warning;
  std::string pool;
  std::string pool_title;  // What people are shown in its place, if anything.
  std::string cause;
  std::optional<Key> caused_by;

  Time since;
  std::optional<Time> onset;       // When most of it began, if some is older.
  Time confirmed_at;               // The latest reading that showed it.
  std::vector<RunnerRef> runners;  // By name.
  std::vector<JobRef> jobs;        // By id.
  std::vector<Waiting> waiting;    // What it holds up.
  std::vector<RunnerCause> host_causes;
  std::vector<std::string> pools;   // Of its runners, where it spans several.
  std::vector<std::string> owners;  // Of its pools.
  Details details;
  // These serve only its wording, and are not stored.
  Clues clues;
  Machines machines;
  std::string linked_job;            // The address of the job to open first.
  std::string runners_owner;         // Of the list in which its runners are.
  std::size_t silenced_runners = 0;  // They are left out.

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
  bool is_of_a_queue() const { return as<Starvation>(); }
  bool is_a_heartbeat_loss() const { return as<HeartbeatLoss>(); }
  bool pool_is_down() const { return is_a_heartbeat_loss() && as<HeartbeatLoss>()->pool_is_down; }
  // Runners of its pool have been lost since then.
  bool has_losses_after(Time time) const { return is_a_heartbeat_loss() && as<HeartbeatLoss>()->latest_loss > time; }
  bool may_be_a_typo() const { return is_of_a_queue() && as<Starvation>()->may_be_a_typo; }
  // Nobody here can mend these, so their growth is no news.
  bool is_githubs_outage() const { return key.kind == "github_degraded"; }
  bool comes_of_githubs_outage() const { return caused_by && caused_by->kind == "github_degraded"; }
  std::optional<fleet::Version> latest_version() const {
    return as<OldVersion>() ? as<OldVersion>()->latest : std::nullopt;
  }
  bool is_a_draining_queue() const { return as<Starvation>() && as<Starvation>()->drain; }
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

// How a finding ended.
struct Ending {
  // Where its kind and its resolution don't say it all.
  // clang-format off
  enum class Why {
    plain, were_ephemeral, jobs_went_on, some_are_still_lost, runners_came_or_went, by_status_page, cutoff_put_off,
    no_longer_behind, downgraded, job_ended, as_full_as_usual, other_queue, held_by_matrix, repos_out_of_reach,
    // The configuration has changed.
    other_server, other_scope, other_pool, credential_unused, scope_unwatched, kind_disabled, labels_ignored, no_min_online, out_of_service,
  };
  // clang-format on

  Resolution resolution = Resolution::recovered;
  Why why = Why::plain;
  std::vector<std::string> names;   // Of the runners that came back or turned out ephemeral, or of the other place.
  Duration wait{};                  // Within which jobs now start.
  std::optional<Time> unseen_from;  // It was last seen then, and ended while nothing was watched.
  std::vector<std::string> left_earlier;  // Runners that left before its last finding.
};

}  // namespace runnerwatch::detect

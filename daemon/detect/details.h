#pragma once

#include <variant>

#include "fleet/facts/visibility.h"

namespace runnerwatch::detect {

struct NoDetails {};

struct HeartbeatLoss {
  // The first of these that describes it.
  enum class How { all_left_the_list, static_runners_offline, all_vanished_in_jobs, jobs_interrupted };

  bool from_past_jobs = false;  // Nothing is wrong with its runners as they are listed now.
  bool pool_is_down = false;    // Every runner of its static pool is lost.
  Time latest_loss = long_ago;
  How how = How::jobs_interrupted;
};

struct TooFewRunners {
  bool autoscaled = false;
};

// Why a job waits, more finely than its cause says.
struct WaitReason {
  // clang-format off
  enum class Why {
    runners_unreadable, only_a_group, unknown_status, runners_unwatched, no_match, group_denies, group_is_closed,
    too_old, image_too_old, offline, drained, idle, stuck, runner_free,
    // An autoscaler…
    runs_too_few, never_connects, adds_none, has_none_online,
    // The queue is full.
    busy, just_offline, replacing_runners, awaiting_capacity,
  };
  // clang-format on
  // What the busy runners of a full queue show.
  enum class Load { jobs_at_work, no_job, jobs_may_hang };
  // Runners that should be serving it, where they are enough to be why it waits.
  struct OutOfAction {
    std::vector<std::string> stuck;
    std::vector<std::string> unregistered;
    std::vector<std::string> offline;
    std::vector<std::string> too_old;
  };

  Why why = Why::busy;
  std::size_t count = 0;  // Of the runners that it speaks of; for `no_match` of the labels, for `runs_too_few` of jobs.
  std::size_t usual_count = 0;
  Load load = Load::jobs_at_work;
  OutOfAction out_of_action;
  std::optional<fleet::Version> brownout_of;
  std::optional<fleet::Failure> failure;  // Of reading its runners.
  std::optional<Duration> usual_until;    // The wait at which it will be a warning.
  bool has_busy_wait = false;
  bool is_autoscaled = false;
  bool is_near_expiry = false;
  bool some_are_offline = false;
  bool is_off_duty = false;
  bool knows_groups = false;
  bool may_be_a_typo = false;
};

// What starved a queue has been mended, and its jobs are being worked off.
struct Draining {
  Time since;
  std::size_t shortest = 0;
  Time shortest_at;
  bool lacks_runners = false;
};

struct Starvation {
  std::size_t waiting = 0;
  bool may_be_a_typo = false;
  std::optional<Draining> drain;
  bool is_full = false;  // Its runners are getting through their jobs.
  WaitReason reason;
};

struct OldVersion {
  fleet::Version version;
  std::optional<fleet::Version> latest;
  std::optional<Time> cutoff;
  bool cutoff_is_of_registering = false;
  bool is_pinned = false;  // By `latest_version`.
};

struct Expiry {
  Time at;
};

struct Lag {
  enum class Why { others_spend, slow_replies, webhooks_stopped, rate_limit, too_much_to_read };

  Duration late_by{};
  Why why = Why::rate_limit;
  std::optional<Duration> reply_time;  // While it is long.
  std::string_view fault;              // As in fleet::Delay: the one that is found latest.
  Duration achieved{};
};

struct Blindness {
  std::vector<fleet::Source> sources;  // Empty if only some repositories are unread.
  std::size_t repos = 0;
  fleet::Failure failure;
  bool all_reads_wait = false;
};

struct Outage {
  bool holds_up_jobs = false;
  bool hosted_jobs_wait = false;
};

struct PoolFailure {
  bool most_fail = false;
  std::string step;  // In which most of them fail, if there is one.
  bool all_in_step = false;
};

struct Undersized {
  fleet::Shortfall shortfall;
  std::vector<std::string> titles;
};

// What only one kind of finding has. It is stored by its place here, so a new one goes last. Fields that serve only
// its wording are not stored.
using Details = std::variant<NoDetails, HeartbeatLoss, TooFewRunners, Starvation, OldVersion, Expiry, Lag, Blindness,
                             Outage, PoolFailure, Undersized>;

}  // namespace runnerwatch::detect

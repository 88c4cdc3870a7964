#pragma once

#include <array>
#include <map>

#include <boost/json/object.hpp>

#include "base/enums.h"
#include "base/time.h"
#include "fleet/facts/ids.h"

namespace runnerwatch::actions {

BOOST_DEFINE_ENUM_CLASS(Kind, rerun, comment, drain, undrain, prune)
BOOST_DEFINE_ENUM_CLASS(Outcome, done, dry_run, refused, failed, unknown)

// The `by` of what nobody asked for.
inline const std::string by_itself = "runnerwatch";

struct Action {
  Kind kind = Kind::rerun;
  std::string target;  // A run's or a pull request's address, or a runner's name.
  std::string by = by_itself;
  std::string reason;
  std::string place;      // The repository, or the owner of the runner's list.
  fleet::Id subject = 0;  // The run, the pull request or the runner.
  fleet::Id repo = 0;
  std::string story;
  Time until = never;  // Of a drain.

  // Of a re-run.
  int attempt = 0;
  fleet::Id only_job = 0;  // Where others failed by themselves.
  fleet::ScopedName pool;
  std::size_t jobs = 0;
  std::vector<std::string> undecided_jobs;  // By name.
  std::size_t passed = 0;

  std::int64_t id = 0;
  Time at;
  Outcome outcome = Outcome::unknown;
  std::string detail = "It is waiting for its turn.";
  bool is_over = false;
  int tries = 0;  // Each is stored before it is made.
  Time not_before = long_ago;

  bool is_automatic() const { return by == by_itself; }
  bool has_come_to_nothing() const { return outcome == Outcome::refused || outcome == Outcome::failed; }
};

boost::json::object to_json(const Action& action);

// Every action from its intent to its outcome, the oldest first.
struct Ledger {
  static constexpr std::size_t most_actions = 5000;

  std::map<std::int64_t, Action> actions;
  std::map<std::pair<Kind, Outcome>, std::uint64_t> counts;  // Since the start.
  bool has_changed = false;

  Action& add(Action action, Time now);
  void finish(Action& action, Outcome outcome, std::string detail);
  // Null if there is none.
  const Action* latest(Kind kind, const std::string& target) const;
};

// Of the last day's failures, the latest that no success of its kind has followed; empty if there is none.
std::string standing_failure(const Ledger& ledger, Time now);

// How many jobs were re-run since then, and what came of them.
boost::json::object reruns_since(const Ledger& ledger, Time from);

}  // namespace runnerwatch::actions

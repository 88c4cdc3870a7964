#pragma once

#include <string>
#include <vector>

#include "fleet/fleet.h"

// How well each scope can be seen.
namespace runnerwatch::fleet {

struct Unread {
  std::string name;  // Of a repository, or of a runner list's owner.
  Failure failure;
  Time since;
  bool hides_something = true;  // Not so for a runner list in which no runner is known.
};

struct Source {
  enum class Kind { runners, jobs, repositories, versions, annotations, groups };

  std::string scope;
  Kind kind = Kind::runners;
  Health health;
  bool read_once = false;
  Time held_since = never;  // Waiting for budget.
  Duration late_by{};
  Duration failing_for{};      // For jobs, also that of finding new repositories.
  std::vector<Unread> unread;  // Parts that can't be read, and don't make the whole fail.

  // Without it the scope is blind.
  bool essential() const { return kind == Kind::runners || kind == Kind::jobs; }
};

std::string_view name_of(Source::Kind kind);

// The runner lists without which the scope is blind.
std::vector<const RunnerList*> essential_lists(const Fleet& fleet, const std::string& scope);

std::vector<Source> sources(const Fleet& fleet, Time now);

// How long a fault may take to become an incident, with the general thresholds.
struct Delay {
  std::string scope;
  std::string_view fault;
  Duration promised{};
  Duration late_by{};

  Duration failing_for{};

  Duration achieved() const { return promised + std::max(late_by, failing_for); }
};

std::vector<Delay> delays(const Fleet& fleet, const std::vector<Source>& sources);

// Every scope's runners and jobs have been read once.
bool is_ready(const std::vector<Source>& sources);

// Whether what is known of them may open or resolve an incident now.
bool is_fresh(const Fleet& fleet, const RunnerList& list, Time now);
bool is_fresh(const Fleet& fleet, const Run& run);

}  // namespace runnerwatch::fleet

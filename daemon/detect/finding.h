#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/fleet.h"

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

// Something that is wrong now. Its texts are plain, and hold names just as GitHub gave them.
struct Finding {
  Key key;
  Severity severity = Severity::warning;
  std::string pool;
  std::string cause;
  std::optional<Key> caused_by;
  bool told_by_its_cause = false;  // To a receiver that has heard of that incident, its message would be a repeat.

  std::string title;    // A noun phrase that doesn't change while it lasts.
  std::string summary;  // One sentence that stands alone.
  std::string impact;
  std::vector<std::string> evidence;
  std::string advice;
  std::vector<Link> links;

  Time since;
  Time confirmed_at;                 // The latest reading that showed it.
  std::vector<std::string> runners;  // Sorted.
  bool runners_churn = false;        // Their names change without that being news.
  bool from_past_jobs = false;       // Nothing is wrong with its runners as they are listed now.
  bool pool_is_down = false;         // Every runner of its static pool is lost.
  std::vector<std::string> pools;    // Of its runners, where it spans several.
  std::vector<fleet::Id> job_ids;
  std::string runs_on;
  std::vector<std::string> repos;
  std::optional<fleet::Version> version;
  std::optional<fleet::Version> latest_version;
  std::optional<Time> deadline;

  bool names(const std::string& runner) const;
};

// How a finding ended, and a sentence that says so truthfully.
struct Ending {
  Resolution resolution = Resolution::recovered;
  std::string outcome;
};

}  // namespace runnerwatch::detect

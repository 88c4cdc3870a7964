#pragma once

#include "detect/finding.h"

namespace runnerwatch::alert {

// Which incidents a receiver wants. An empty list takes all, and any entry of a list will do.
struct Route {
  detect::Severity min_severity = detect::Severity::warning;
  std::vector<std::string> kinds;
  std::vector<std::string> causes;
  std::vector<std::string> scopes;  // Globs, as are the rest.
  std::vector<std::string> pools;
  std::vector<std::string> repos;
  std::vector<std::string> owners;

  bool takes(const detect::Finding& finding) const;
};

// Its pool, or those of its runners where it spans several.
std::vector<std::string> pools_of(const detect::Finding& finding);

struct Timing {
  Duration group_wait = 30s;
  Duration update_every = 5min;
  Duration resolve_after = 2min;
  Duration repeat = 4h;

  bool operator==(const Timing&) const = default;
};

}  // namespace runnerwatch::alert

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <boost/container/flat_map.hpp>

#include "base/time.h"

// How long each kind of job can take: anywhere, and on each static runner.

namespace runnerwatch::baseline {

struct Lengths {
  int passes = 0;
  Duration longest{};  // Of the passes.
  Duration longest_failure{};
};

struct Results {
  boost::container::flat_map<Time, Lengths> weeks;  // The latest that had any, by their starts.
  Time last_seen = long_ago;

  void add(Time ended, Duration length, bool passed);
};

// Of the last two weeks, or of as many as it takes to have ten passes.
Lengths usual_results(const Results& results);

using Kind = std::uint64_t;
using ResultsByKind = std::map<Kind, Results>;
using ResultsByRunner = std::map<std::pair<std::string, Kind>, Results>;

}  // namespace runnerwatch::baseline

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <boost/container/flat_map.hpp>

#include "base/time.h"

// How long each kind of job takes and how often it fails: anywhere, and on each static runner.

namespace runnerwatch::baseline {

struct WeekOfResults {
  int passes = 0;
  int failures = 0;
  Duration longest{};      // Of the passes, as is the next.
  double log_lengths = 0;  // Summed, so that one cold cache hardly moves the typical length.
  Duration longest_failure{};
};

struct Results {
  boost::container::flat_map<Time, WeekOfResults> weeks;  // The latest that had any, by their starts.
  Time last_seen = long_ago;

  void add(Time ended, Duration length, bool passed);
};

struct UsualResults {
  // Of the last two weeks, or of as many as it takes to have ten passes.
  int passes = 0;
  int failures = 0;
  Duration longest{};
  Duration longest_failure{};

  // Of the better of the middle weeks, so that a bad one doesn't count.
  Duration typical{};
  double failure_rate = 0;
};

UsualResults usual_results(const Results& results);

using Kind = std::uint64_t;
using ResultsByKind = std::map<Kind, Results>;
using ResultsByRunner = std::map<std::pair<std::string, Kind>, Results>;

}  // namespace runnerwatch::baseline

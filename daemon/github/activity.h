#pragma once

#include <map>
#include <string>

#include "base/time.h"

namespace runnerwatch::github {

// How busy a scope is, from the newest runs of a sample of its repositories.
struct Activity {
  std::size_t sampled_repos = 0;
  std::size_t active_repos = 0;              // With a run in the last week.
  std::map<std::int64_t, std::size_t> runs;  // By how many hours ago they were created, within that week.
  std::size_t finished_runs = 0;
  std::size_t failed_runs = 0;
  Duration run_time{};  // Of those that have finished.
};

using Activities = std::map<std::string, Activity>;  // By scope.

}  // namespace runnerwatch::github

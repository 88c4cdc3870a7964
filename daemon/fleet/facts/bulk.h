#pragma once

#include "fleet/facts/reports.h"

// Each text is limited, but their number is not. So what entries hold beyond the usual is limited: for each listing,
// and for all jobs together.
namespace runnerwatch::fleet {

// The fleet keeps several copies of it.
inline constexpr std::size_t most_bulk = std::size_t{12} << 20;

// In bytes; 0 for nearly every real one.
std::size_t bulk_of(const RunnerReport& runner);
std::size_t bulk_of(const JobReport& job);
std::size_t bulk_of(const RunReport& run);
std::size_t bulk_of(const RepoReport& repo);
std::size_t bulk_of(const GroupReport& group);

std::size_t bulk_of_jobs(const Run& run);

}  // namespace runnerwatch::fleet

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/version.h"

// Why a job did not succeed, from its annotations and conclusion.
namespace runnerwatch::fleet {

// The first that a job shows is its cause.
enum class JobCause {
  lost_communication,
  runner_shutdown,
  disk_full,
  no_runner,
  not_acquired,
  timed_out,
  superseded,
  fail_fast,
  killed,
  cancelled,
  job_failed,
  unknown,
};

enum class Blame { infrastructure, job, unknown, none };

struct CauseInfo {
  JobCause cause;
  std::string_view name;
  Blame blame;
  std::string_view meaning;
  std::vector<std::string_view> wordings;  // In lower case.
};

const std::vector<CauseInfo>& job_causes();
const CauseInfo& info(JobCause cause);
std::string_view name_of(Blame blame);

struct Diagnosis {
  JobCause cause = JobCause::unknown;
  // From the warning that a runner is out of date, which doesn't move the blame.
  std::optional<Version> runner_version;
  std::optional<Version> latest_version;
};

Diagnosis diagnose(const std::string& conclusion, const std::vector<std::string>& annotations);
// For a job whose annotations can't be read.
Diagnosis diagnose_unread(const std::string& conclusion);

}  // namespace runnerwatch::fleet

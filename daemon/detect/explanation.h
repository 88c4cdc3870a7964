#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/queue_cause.h"
#include "fleet/survey.h"

namespace runnerwatch::detect {

struct ExplainedJob {
  const fleet::Job* job = nullptr;
  std::string cause;
  fleet::Blame blame = fleet::Blame::unknown;
  std::string meaning;
  std::optional<QueueCause> queue;  // If it is waiting for a runner.
};

// Why the jobs of one run failed or wait.
struct Explanation {
  std::vector<ExplainedJob> jobs;  // All but those that succeeded, were skipped, or are running normally.
  std::size_t total = 0;
  std::size_t running = 0;
  std::string verdict;

  std::size_t count(fleet::Blame blame) const;
};

Explanation explain(const fleet::Survey& survey, const fleet::Run& run);

}  // namespace runnerwatch::detect

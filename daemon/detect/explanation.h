#pragma once

#include "detect/queue_cause.h"
#include "fleet/blame/gathered_runs.h"
#include "judge/verdict.h"

namespace runnerwatch::detect {

struct ExplainedJob {
  const fleet::Job* job = nullptr;
  judge::Verdict verdict;
  std::optional<QueueCause> wait;                // Why it waits for a runner.
  const fleet::Hold* hold = nullptr;             // What holds its run back.
  std::optional<Duration> waited_in_vain;        // For longer than `queue_wait`, before it ended.
  const fleet::HostEvidence* machine = nullptr;  // What its runner's machine showed.
};

// Why the jobs of a run or a pull request failed or wait. It points into the fleet and the gathered runs.
struct Explanation {
  std::vector<ExplainedJob> jobs;  // All but those that succeeded, were skipped, or are running normally.
  std::size_t total = 0;
  std::size_t running = 0;

  std::size_t count(judge::Blame blame) const;
};

Explanation explain(const fleet::Overview& overview, const fleet::GatheredRuns& gathered,
                    const fleet::HostEvidences& evidence);

bool may_show_on_its_machine(const fleet::Job& job, const judge::Verdict& verdict);

}  // namespace runnerwatch::detect

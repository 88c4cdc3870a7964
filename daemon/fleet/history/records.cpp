#include "fleet/history/records.h"

#include "fleet/facts/run.h"

namespace runnerwatch::fleet {

JobRecord record_of(const Repo& repo, const Run& run, const Job& job, std::optional<std::string> cause) {
  return {job.id,
          job.pool,
          runs_on(job),
          repo.name,
          job.queued_at,
          job.started,
          job.ended(),
          job.conclusion,
          std::move(cause),
          job.runner_name,
          job.name,
          run.workflow_name.empty() ? job.workflow : run.workflow_name,  // Either can lack it.
          job.run,
          job.attempt,
          run.commit,
          job.url,
          job.runner_listed && !job.runner_ephemeral,
          false,
          repo.lasting_id()};
}

}  // namespace runnerwatch::fleet

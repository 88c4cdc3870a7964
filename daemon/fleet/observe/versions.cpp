#include "base/collections.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {

void observe_latest_version(Versions& versions, const Version& latest, Time at) {
  if (versions.latest != latest) versions.latest_since = at;
  versions.latest = latest;
  versions.health.succeed(at);
}

void observe_runner_version(Fleet& fleet, Job& job, const Version& version) {
  job.runner_version = version;
  if (Pool* pool = find_in(fleet.pools, job.pool); pool && job.runner_ephemeral && job.started)
    note_image(*pool, version, *job.started);
  Runner* runner = fleet.runner_of(job);
  if (!runner || runner->version != runner->learnt_version || job.ended() < runner->version_learnt_at) return;
  runner->version = runner->learnt_version = version;
  runner->version_learnt_at = job.ended();
}

}  // namespace runnerwatch::fleet

#include "base/collections.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {

void Observer::take_latest_version(const Version& latest, Time at) {
  Versions& versions = fleet_.versions;
  if (versions.latest != latest) versions.latest_since = at;
  versions.latest = latest;
  versions.health.succeed(at);
}

void Observer::take_runner_version(const Job& job, const Version& version) {
  own(job).runner_version = version;
  if (Pool* pool = find_in(fleet_.pools, job.pool); pool && job.runner_ephemeral && job.started)
    note_image(*pool, version, *job.started);
  Runner* runner = fleet_.runner_of(job);
  if (!runner || runner->version != runner->learnt_version || job.ended() < runner->version_learnt_at) return;
  runner->version = runner->learnt_version = version;
  runner->version_learnt_at = job.ended();
}

void Observer::take_version_warning(const Job& job, const VersionWarning& warning) {
  take_runner_version(job, warning.running);
  // It stands in until GitHub says which is the latest.
  Versions& versions = fleet_.versions;
  if (!versions.health.last_success && versions.latest < warning.latest) versions.latest = warning.latest;
}

}  // namespace runnerwatch::fleet

#include "base/collections.h"
#include "fleet/observe.h"

namespace runnerwatch::fleet {

void await_diagnoses(Run& run) {
  for (auto& [_, job] : run.jobs) job.awaits_diagnosis = did_not_succeed(job) && !job.cause;
}

void observe_diagnosis(Fleet& fleet, Job& job, const Diagnosis& diagnosis, Time at) {
  if (!job.awaits_diagnosis) return;
  job.awaits_diagnosis = false;
  job.cause = diagnosis.cause;
  job.diagnosed_at = at;
  if (job.counted)
    fleet.events.push_back({JobEvent::Kind::diagnosed, job.pool, std::string(info(diagnosis.cause).name)});
  add_to_history(fleet, job);
  if (job.started) record_failure(fleet, job);
  if (diagnosis.runner_version) observe_runner_version(fleet, job, *diagnosis.runner_version);
  // It stands in until GitHub says which is the latest.
  if (!fleet.versions.health.last_success)
    fleet.versions.latest = std::max(fleet.versions.latest, diagnosis.latest_version);
}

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

#include <utility>

#include "alert/incidents/incident.h"
#include "detect/parts.h"

namespace runnerwatch::alert {
namespace {

using detect::Finding;
using detect::JobRef;

// A draining queue can be longer than it was when it starved.
bool is_worse(const Finding& one, const Finding& other) {
  return std::tuple(one.severity, !one.is_a_draining_queue(), one.extent()) >
         std::tuple(other.severity, !other.is_a_draining_queue(), other.extent());
}

// Returns whether it has failed or still may.
bool follow_up(JobRef& job, const fleet::Fleet& fleet) {
  const fleet::Job* known = fleet.find_job(job.run, job.id);
  if (known) job = detect::ref_to(fleet, *known);
  job.is_running = job.is_running && known;
  return job.failed || job.is_running;
}

}  // namespace

void Record::replace_finding(WordedFinding newer, const fleet::Fleet& fleet) {
  for (const JobRef& job : finding.jobs) {
    if (!job.runner.empty() && !newer.has_job(job.id) && earlier_jobs.size() < Finding::most_jobs)
      earlier_jobs.push_back(job);
  }
  std::vector<JobRef> kept;
  for (JobRef& job : earlier_jobs) {
    if (!newer.has_job(job.id) && follow_up(job, fleet)) kept.push_back(std::move(job));
  }
  earlier_jobs = std::move(kept);
  for (const detect::RunnerRef& runner : finding.runners) {
    if (!runner.ephemeral && !newer.names(runner.name) && !newer.is_of_a_queue()) earlier_runners.push_back(runner);
  }
  std::erase_if(earlier_runners, [&](const detect::RunnerRef& runner) { return newer.names(runner.name); });
  if (!is_worse(worst ? *worst : finding, newer)) {
    worst.reset();
  } else if (!worst) {
    worst = std::move(finding);
  }
  finding = std::move(newer);
}

void Record::close(const fleet::Fleet& fleet) {
  for (JobRef& job : std::exchange(earlier_jobs, {})) finding.add(std::move(job));
  for (JobRef& job : finding.jobs) follow_up(job, fleet);
}

Incident Record::at_its_worst() const {
  Incident incident = *this;
  if (!worst) return incident;
  incident.finding = *worst;
  // Its machines may have shown why only after its worst.
  if (worst->host_causes.empty() && !finding.host_causes.empty()) {
    incident.finding.host_causes = finding.host_causes;
    if (detect::common_cause(finding.host_causes, worst->runners.size())) incident.finding.cause = finding.cause;
  }
  if (finding.is_of_a_queue()) return incident;
  std::erase_if(incident.finding.jobs, [&](const JobRef& job) { return finding.has_job(job.id); });
  for (const JobRef& job : finding.jobs) incident.finding.add(job);
  return incident;
}

}  // namespace runnerwatch::alert

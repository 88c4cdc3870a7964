#include <fmt/format.h>

#include "text/finding.h"
#include "text/phrases.h"

namespace runnerwatch::text {
namespace {

using detect::Finding;
using detect::JobRef;
using detect::Waiting;

constexpr std::size_t jobs_named = 3;

std::size_t waiting_in(const Finding& finding) { return sum_of(finding.waiting, &Waiting::jobs); }

std::string impact_on_team(const Finding& finding) {
  std::vector<std::string> repos = finding.repos();
  for (const Waiting& each : finding.waiting) repos.push_back(each.repo);
  sort_unique(repos);
  const auto failed = static_cast<std::size_t>(std::ranges::count(finding.jobs, true, &JobRef::failed));
  const auto cut_off = static_cast<std::size_t>(std::ranges::count(finding.jobs, true, &JobRef::is_running));
  std::vector<std::string> harms;
  if (failed > 0) harms.push_back(count_of(failed, "job has failed", "jobs have failed"));
  if (cut_off > 0) harms.push_back(count_of(cut_off, "running job may fail", "running jobs may fail"));
  if (!finding.waiting.empty()) harms.push_back(count_of(waiting_in(finding), "job is waiting", "jobs are waiting"));
  return harms.empty() ? "No job of your repositories is affected now."
                       : fmt::format("In {}, {}.", name_some(repos, 3), name_some(harms));
}

}  // namespace

alert::Incident for_team(alert::Incident incident, const std::vector<std::string>& repos) {
  alert::WordedFinding& finding = incident.finding;
  const auto is_foreign = [&](const auto& each) { return !each.repo.empty() && !matches_any(repos, each.repo); };
  const bool is_shared = std::ranges::any_of(finding.jobs, is_foreign);
  std::erase_if(finding.links, [&](const alert::Link& link) {
    return is_foreign(link) || (is_shared && std::ranges::count(finding.jobs, link.url, &JobRef::url) > 0);
  });
  std::erase_if(finding.jobs, is_foreign);
  std::erase_if(finding.waiting, is_foreign);
  std::erase_if(incident.earlier_jobs, is_foreign);
  if (std::erase_if(finding.clues, is_foreign) == 0 && !is_shared) return incident;
  finding.evidence = evidence_of(finding);
  if (!is_shared) return incident;
  if (auto* queue = std::get_if<detect::Starvation>(&finding.details)) queue->waiting = waiting_in(finding);
  if (incident.ending && incident.ending->why == detect::Ending::Why::repos_out_of_reach)
    incident.ending->outcome = out_of_reach(finding);
  finding.impact = impact_on_team(finding);
  if (finding.jobs.empty()) return incident;
  auto jobs = list_of(finding.jobs,
                      [](const JobRef& job) { return fmt::format("\"{}\" in {}", short_name(job.name), job.repo); });
  sort_unique(jobs);
  finding.evidence.insert(finding.evidence.begin(), fmt::format("Your jobs: {}.", name_some(jobs, jobs_named)));
  if (const std::string& url = finding.jobs.front().url; !url.empty())
    finding.links.insert(finding.links.begin(), {"Job", url});
  return incident;
}

}  // namespace runnerwatch::text

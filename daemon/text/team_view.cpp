#include "text/team_view.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"

namespace runnerwatch::alert {
namespace {

using detect::Finding;
using detect::JobRef;
using detect::Waiting;

constexpr std::size_t jobs_named = 3;

// A sentence can end right after a name, and another name can go on from it.
bool names_repo(std::string_view text, std::string_view repo) {
  for (auto at = text.find(repo); at != std::string_view::npos; at = text.find(repo, at + 1)) {
    std::string_view rest = text.substr(at + repo.size());
    if (rest.starts_with('.')) rest.remove_prefix(1);
    if (rest.empty() || contains(" ,:/", rest.substr(0, 1))) return true;
  }
  return false;
}

std::size_t waiting_in(const Finding& finding) {
  std::size_t jobs = 0;
  for (const Waiting& each : finding.waiting) jobs += each.jobs;
  return jobs;
}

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

bool affects(const Finding& finding, const std::vector<std::string>& repos) {
  const auto is_interrupted = [&](const JobRef& job) { return !job.runner.empty() && matches_any(repos, job.repo); };
  const auto is_overdue = [&](const Waiting& each) { return each.overdue && matches_any(repos, each.repo); };
  return std::ranges::any_of(finding.jobs, is_interrupted) || std::ranges::any_of(finding.waiting, is_overdue) ||
         (fleet::is_repository(finding.key.scope) && matches_any(repos, finding.key.scope));
}

Incident narrowed(Incident incident, const std::vector<std::string>& repos) {
  Finding& finding = incident.finding;
  const auto is_foreign = [&](const std::string& repo) { return !matches_any(repos, repo); };
  std::vector<std::string> others = finding.repos();
  std::erase_if(others, std::not_fn(is_foreign));
  const auto names_another = [&](const std::string& text) {
    return std::ranges::any_of(others, [&](const std::string& repo) { return names_repo(text, repo); });
  };
  std::erase_if(finding.waiting, [&](const Waiting& each) { return is_foreign(each.repo); });
  std::erase_if(incident.earlier_jobs, [&](const JobRef& job) { return is_foreign(job.repo); });
  if (others.empty()) return incident;

  std::erase_if(finding.links, [&](const detect::Link& link) {
    return std::ranges::find(finding.jobs, link.url, &JobRef::url) != finding.jobs.end() || names_another(link.url);
  });
  std::erase_if(finding.jobs, [&](const JobRef& job) { return is_foreign(job.repo); });
  std::erase_if(finding.evidence, names_another);
  if (auto* queue = std::get_if<detect::Starvation>(&finding.details)) queue->waiting = waiting_in(finding);
  if (incident.ending && names_another(incident.ending->outcome))
    incident.ending->outcome = "It can no longer be seen.";
  finding.impact = impact_on_team(finding);
  if (finding.jobs.empty()) return incident;
  std::vector<std::string> jobs;
  jobs.reserve(finding.jobs.size());
  for (const JobRef& job : finding.jobs)
    jobs.push_back(fmt::format("\"{}\" in {}", detect::short_name(job.name), job.repo));
  sort_unique(jobs);
  finding.evidence.insert(finding.evidence.begin(), fmt::format("Your jobs: {}.", name_some(jobs, jobs_named)));
  if (const std::string& url = finding.jobs.front().url; !url.empty())
    finding.links.insert(finding.links.begin(), {"Job", url});
  return incident;
}

}  // namespace runnerwatch::alert

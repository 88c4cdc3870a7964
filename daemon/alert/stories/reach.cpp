#include "alert/stories/reach.h"

#include <map>
#include <set>

namespace runnerwatch::alert {

void Reach::widen_to(const Reach& other) {
  for (const auto measure :
       {&Reach::pools, &Reach::queues, &Reach::runners, &Reach::waiting, &Reach::interrupted, &Reach::repos})
    this->*measure = std::max(this->*measure, other.*measure);
  longest_wait = std::max(longest_wait, other.longest_wait);
}

Reach reach_of(const Incidents& incidents) {
  using Names = std::pair<std::string_view, std::string_view>;
  std::set<Names> pools;
  std::set<Names> queues;
  std::map<Names, std::size_t> waiting;
  std::set<std::string_view> repos;
  // Two kinds can name the same runners, and two incidents of one kind don't.
  std::map<std::string_view, std::size_t> runners_by_kind;
  Reach reach;
  for (const Incident* incident : incidents) {
    const detect::Finding& finding = incident->finding;
    const bool is_a_queue = finding.is_of_a_queue();
    if (is_a_queue) queues.emplace(finding.key.scope, finding.key.subject);
    if (!is_a_queue && !finding.pool.empty()) pools.emplace(finding.key.scope, finding.pool);
    for (const std::string& pool : finding.pools) pools.emplace(finding.key.scope, pool);
    if (!is_a_queue)
      reach.runners = std::max(reach.runners, runners_by_kind[finding.key.kind] += finding.runners.size());
    for (const detect::Waiting& each : finding.waiting) {
      std::size_t& jobs = waiting[{each.runs_on, each.repo}];
      jobs = std::max(jobs, each.jobs);
      repos.insert(each.repo);
      reach.has_overdue_job = reach.has_overdue_job || each.overdue;
      reach.longest_wait = std::max(reach.longest_wait, each.longest);
    }
    for (const detect::JobRef& job : finding.jobs) {
      if (job.runner.empty()) continue;
      ++reach.interrupted;
      repos.insert(job.repo);
    }
  }
  for (const auto& [_, jobs] : waiting) reach.waiting += jobs;
  reach.pools = pools.size();
  reach.queues = pools.empty() ? queues.size() : 0;
  reach.repos = repos.size();
  return reach;
}

}  // namespace runnerwatch::alert

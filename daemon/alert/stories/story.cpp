#include "alert/stories/story.h"

#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

// Kinds are listed after those that may cause them.
auto prominence(const Incident* incident) {
  const detect::Finding& finding = incident->finding;
  return std::tuple(detect::rank_of(finding.key.kind), -static_cast<int>(finding.severity), finding.since,
                    std::string_view(finding.key.scope), std::string_view(finding.key.subject));
}

}  // namespace

OpenIncidents::OpenIncidents(const Incidents& open) {
  for (const Incident* incident : open) {
    by_id[incident->id] = incident;
    is_read_late = is_read_late || (incident->finding.key.kind.starts_with("monitor_") && !is_clearing(*incident));
  }
}

Story::Story(Incidents members, const OpenIncidents& all, const Route& route) {
  const auto may_be_told = [&](const Incident& incident) {
    return !incident.silenced && route.takes(incident.finding);
  };
  // A cause that has ended was told with its symptoms.
  const auto is_explained = [&](const Incident& incident) {
    const Incident* const* cause = find_in(all.by_id, incident.caused_by);
    return !incident.caused_by.empty() && (!cause || may_be_told(**cause));
  };
  std::ranges::sort(members, {}, prominence);
  const Incidents active = those(members, std::not_fn(is_clearing));
  shown = those(active, may_be_told);
  is_audible = !shown.empty();
  causes = those(shown, std::not_fn(is_explained));
  if (!is_audible) shown = active.empty() ? members : active;

  const Incidents& foremost = causes.empty() ? shown : causes;
  const detect::Finding& first = foremost.front()->finding;
  leads = those(foremost, [&](const Incident& incident) {
    return incident.finding.key.kind == first.key.kind && incident.finding.sort() == first.sort();
  });
  for (const Incident* incident : shown) {
    const bool adds_nothing = is_explained(*incident) && incident->finding.comes_of_githubs_outage();
    severity = std::max(severity, adds_nothing ? detect::Severity::warning : incident->finding.severity);
  }
  reach = reach_of(shown);
  is_read_late = all.is_read_late;
}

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

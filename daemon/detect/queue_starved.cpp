#include <set>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"
#include "detect/detector.h"
#include "detect/queue_cause.h"

namespace runnerwatch::detect {
namespace {

using fleet::Job;
using fleet::QueueView;

constexpr std::string_view kind = "queue_starved";
constexpr std::size_t most_repos_judged = 20;

bool is_starved(const fleet::Fleet& fleet, const Job& job) {
  return job.confirmed_wait() >= fleet.policy.detect.queue_wait;
}

bool is_fresh(const fleet::Fleet& fleet, const Job& job) { return fleet::is_fresh(fleet, fleet.runs.at(job.run)); }

bool served_since(const fleet::Fleet& fleet, const Finding& last) {
  const auto* history = find_in(fleet.queues, fleet::ScopedName{last.key.scope, last.runs_on});
  return history && std::ranges::any_of(history->starts, [&](const auto& entry) {
           const auto& [owner, start] = entry;
           const auto is_owner = [&name = owner](const std::string& repo) { return equal_ignoring_case(repo, name); };
           return start.at >= last.since && start.seen_at > last.confirmed_at &&
                  (owner.empty() || std::ranges::any_of(last.repos, is_owner));
         });
}

// The jobs that are fresh evidence of starvation: the oldest of each repository, since each may have other runners.
std::vector<const Job*> witnesses(const fleet::Fleet& fleet, const QueueView& queue, const Finding* open) {
  // Where a newer run cancels the starved jobs and its own take their place, nothing has been mended.
  const bool unmended = open && !served_since(fleet, *open);
  std::vector<const Job*> jobs;
  std::set<fleet::Id> repos;
  for (const Job* job : queue.jobs) {
    const bool counts =
        (is_starved(fleet, *job) || (unmended && !is_starved(fleet, *queue.jobs.front()))) && is_fresh(fleet, *job);
    if (counts && repos.size() < most_repos_judged && repos.insert(fleet.repo_of(*job).id).second) jobs.push_back(job);
  }
  return jobs;
}

// The next reading of the runners may be waited for, but not so long that the promised delay is passed.
Time decide_by(const fleet::Fleet& fleet, const Job& job, const Finding* open) {
  const Duration interval = fleet.policy.interval;
  if (open) return open->confirmed_at + 3 * interval;
  return std::max(job.queued_at + fleet.policy.detect.queue_wait + interval, fleet.started + 3 * interval);
}

std::optional<Key> loss_behind(const QueueCause& cause, const OpenFindings& open) {
  if (cause.cause != "all_offline" && cause.cause != "not_scaling") return std::nullopt;
  for (const fleet::RunnerView* view : cause.runners) {
    const std::string& scope = view->list->scope;
    for (const Key& key : {Key{"heartbeat_lost", scope, view->runner->pool}, Key{"never_online", scope}}) {
      const Finding* loss = last_finding(open, key);
      if (loss && std::ranges::binary_search(loss->runners, view->runner->name)) return key;
    }
  }
  return std::nullopt;
}

Finding describe_wait(const fleet::Fleet& fleet, const Key& key, const QueueView& queue, const Job& job,
                      QueueCause cause) {
  const Job& oldest = *queue.jobs.front();
  const bool one = queue.jobs.size() == 1;
  Finding finding{.key = key,
                  .severity = cause.severity,
                  .pool = queue.pool,
                  .cause = std::move(cause.cause),
                  .title = fmt::format("queue starvation for {}", short_name(key.subject)),
                  .summary = fmt::format("{} {} for {}: {}",
                                         count_of(queue.jobs.size(), "job has waited", "jobs have waited up to"),
                                         describe(queue.oldest_wait()), short_name(key.subject), cause.reason),
                  .evidence = std::move(cause.evidence),
                  .advice = std::move(cause.advice),
                  .since = oldest.queued_at,
                  .confirmed_at = job.seen_at,
                  .runners_churn = true,
                  .runs_on = key.subject};
  for (const fleet::RunnerView* view : cause.runners) finding.runners.push_back(view->runner->name);
  sort_unique(finding.runners);
  name_jobs(finding, fleet, queue.jobs, one ? "Waiting job" : "Oldest job");
  finding.links.push_back(runners_link(fleet, cause.runners.empty() ? key.scope : cause.runners.front()->list->owner));
  finding.evidence.push_back(fmt::format("{} is {}.", one ? "The job" : "The oldest job", job_and_repo(fleet, oldest)));
  if (&fleet.repo_of(job) != &fleet.repo_of(oldest)) {
    finding.evidence.push_back(fmt::format("This cause is that of the jobs in {}.", fleet.repo_of(job).name));
  }
  finding.impact = fmt::format("Runs in {} are held up. GitHub cancels a job that has waited for 24 hours.",
                               name_some(finding.repos, 3));
  return finding;
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const auto& [name, queue] : survey.queues) {
    const Key key{std::string(kind), name.scope, name.name};
    const Finding* last = last_finding(open, key);
    const Job* job = nullptr;
    std::optional<QueueCause> cause;
    for (const Job* witness : witnesses(survey.fleet, queue, last)) {
      auto candidate = why_waiting(survey, *witness, decide_by(survey.fleet, *witness, last));
      if (!candidate || (cause && candidate->severity <= cause->severity)) continue;
      cause = std::move(candidate);
      job = witness;
    }
    if (!cause) continue;
    const auto caused_by = loss_behind(*cause, open);
    findings.push_back(describe_wait(survey.fleet, key, queue, *job, std::move(*cause)));
    findings.back().caused_by = caused_by;
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const fleet::Fleet& fleet = survey.fleet;
  if (!survey.sees_jobs(last.key.scope)) return std::nullopt;
  const QueueView* queue = find_in(survey.queues, fleet::ScopedName{last.key.scope, last.runs_on});
  if (queue && (is_starved(fleet, *queue->jobs.front()) || !served_since(fleet, last))) return std::nullopt;
  const std::string name = short_name(last.runs_on);
  if (served_since(fleet, last)) {
    return Ending{Resolution::recovered, fmt::format("Jobs for {} are getting runners again.", name)};
  }
  const bool watched = std::ranges::any_of(fleet.repos, [&](const auto& entry) {
    return holds(last.repos, entry.second.name) && !entry.second.health.refused();
  });
  if (!watched) {
    return Ending{Resolution::unwatched,
                  fmt::format("{} can no longer be seen: archived, deleted or out of the token's reach.",
                              name_some(last.repos, 3))};
  }
  return Ending{
      Resolution::jobs_cancelled,
      fmt::format("The jobs for {} ended without ever getting a runner. Nothing shows that the cause is gone, "
                  "so the next ones may wait too.",
                  name)};
}

}  // namespace

Detector queue_starved() { return {kind, find, end}; }

}  // namespace runnerwatch::detect

#include "detect/parts.h"
#include "detect/queue_cause.h"

namespace runnerwatch::detect::github_degraded {
namespace {

using fleet::Job;

constexpr std::string_view kind = "github_degraded";
constexpr std::string_view cause_of_waits = "jobs_not_starting";
constexpr std::string_view cause_of_a_report = "status_page";
constexpr int intervals_that_a_status_holds = 10;

bool page_reports_trouble(const fleet::Overview& overview) {
  const fleet::StatusPage& page = overview.fleet.status_page;
  return !page.trouble.empty() &&
         overview.now - page.read_at < intervals_that_a_status_holds * overview.fleet.policy.interval;
}

// Half of `queue_wait` will do for all but one job, so that GitHub is named before the first queue is told by itself.
bool has_waited_long(const fleet::Overview& overview, const Job& job) {
  return job.confirmed_wait() >= overview.fleet.thresholds(job).queue_wait / 2 &&
         overview.visibility.is_fresh(overview.fleet.runs.at(job.run));
}

// One that others have overtaken waits for a reason of its own: a retired label, or the plan's limit.
// In an outage the odd job gets through, which doesn't end it.
std::vector<const Job*> stalled_hosted_jobs(const fleet::Overview& overview, bool is_open) {
  const Time after = overview.hosted.last_start - (is_open ? overview.fleet.policy.detect.queue_wait : 0s);
  auto jobs = those(overview.hosted.waiting,
                    [&](const Job& job) { return job.queued_at >= after && has_waited_long(overview, job); });
  std::ranges::sort(jobs, {}, &Job::queued_at);
  return jobs;
}

bool was_served_since(const fleet::Fleet& fleet, const fleet::ScopedName& queue, Time since) {
  const auto* history = find_in(fleet.queues, queue);
  return history && std::ranges::any_of(history->starts, [&](const auto& start) { return start.second.at > since; });
}

// The runner list shows a start minutes before its job is read.
bool took_a_job_since(const fleet::PoolView& pool, Time since) {
  return std::ranges::any_of(pool.runners, [&](const fleet::RunnerView& view) {
    const fleet::Work& work = view.runner->work;
    return (work.busy_since != never && work.busy_since > since) || work.unseen_job_began > since;
  });
}

// The fleet's queues that wait with nothing wrong here.
struct Stall {
  std::vector<const fleet::QueueView*> queues;
  std::set<fleet::ScopedName> idle_pools;
  std::set<fleet::ScopedName> halted_pools;  // Those of them that have lately been handed no other job either.
  bool is_overdue = false;
  Time since = never;
};

Stall stalled_queues(const fleet::Overview& overview, const std::vector<const Job*>& hosted, const OpenFindings& open) {
  const fleet::Fleet& fleet = overview.fleet;
  const Time first_sign = hosted.empty() ? fleet.status_page.trouble_since : hosted.front()->queued_at;
  const Time last_well = std::max(overview.hosted.last_start, first_sign - fleet.job_memory());
  Stall stall;
  for (const auto& [name, queue] : overview.queues) {
    const auto witness =
        std::ranges::find_if(queue.jobs, [&](const Job* job) { return has_waited_long(overview, *job); });
    const auto cause = witness == queue.jobs.end() ? std::nullopt : why_waiting_so_far(overview, **witness, nullptr);
    if (!cause || !may_be_githubs_doing(cause->cause)) continue;
    const Job& job = **witness;
    const bool has_idle_runners = cause->cause == "not_dispatching";
    // The page alone doesn't explain a wait during which GitHub's own runners took jobs.
    if (hosted.empty() && (!has_idle_runners || overview.hosted.last_start > job.queued_at)) continue;
    const Finding* known = last_finding(open, {"queue_starved", name.scope, name.name});
    const bool is_older = known && known->cause == cause->cause && known->caused_by != key_of_github(fleet) &&
                          known->since + fleet.thresholds(job).queue_wait < last_well;
    if (is_older || (known && known->is_a_draining_queue())) continue;
    stall.queues.push_back(&queue);
    stall.since = std::min(stall.since, job.queued_at);
    if (!has_idle_runners) continue;
    const fleet::ScopedName pool{cause->runners.front()->list->scope, cause->runners.front()->runner->pool};
    stall.idle_pools.insert(pool);
    const Time lately = overview.now - fleet.thresholds(job).queue_wait / 2;
    if (!was_served_since(fleet, name, lately) && !took_a_job_since(overview.pools.at(pool), lately))
      stall.halted_pools.insert(pool);
    stall.is_overdue = stall.is_overdue || fleet::is_overdue(fleet, job);
  }
  return stall;
}

void add_stall(Finding& finding, const fleet::Overview& overview, const Stall& stall,
               const std::vector<const Job*>& hosted) {
  std::vector<std::string> titles;
  for (const fleet::ScopedName& pool : stall.idle_pools) {
    finding.pools.push_back(pool.name);
    titles.push_back(fleet::title_of(overview.fleet, pool));
  }
  for (const fleet::QueueView* queue : stall.queues) {
    count_waiting(finding, overview.fleet, *queue);
    for (const Job* job : queue->jobs) finding.add(ref_to(overview.fleet, *job));
  }
  finding.cause = cause_of_waits;
  finding.since = std::max(std::min(finding.since, stall.since), overview.hosted.last_start);
  finding.details = Outage{true, !hosted.empty()};
  finding.clues.push_back({.kind = Clue::Kind::idle_pools, .names = titles});
  if (!hosted.empty())
    finding.clues.push_back(
        {.kind = Clue::Kind::hosted_jobs_wait, .count = hosted.size(), .length = hosted.front()->confirmed_wait()});
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  const fleet::Fleet& fleet = overview.fleet;
  const Finding* last = last_finding(open, key_of_github(fleet));
  const bool held_up_jobs = last && last->cause == cause_of_waits;
  const bool is_reported = page_reports_trouble(overview);
  const auto hosted = stalled_hosted_jobs(overview, held_up_jobs);
  if (hosted.empty() && !is_reported) return {};
  const Stall stall = stalled_queues(overview, hosted, open);
  // Starts are forgotten in time, so a far older job may have been overtaken unseen.
  const bool shows_by_itself = stall.halted_pools.size() >= 2 && stall.is_overdue && !hosted.empty() &&
                               hosted.back()->queued_at > stall.since - fleet.job_memory();
  const bool holds_us_up =
      shows_by_itself || (is_reported && stall.is_overdue) || (held_up_jobs && !stall.idle_pools.empty());
  if (!holds_us_up && !is_reported) return {};

  Finding finding{.key = key_of_github(fleet),
                  .cause = last ? last->cause : std::string(cause_of_a_report),
                  .since = is_reported ? fleet.status_page.trouble_since : overview.now,
                  .confirmed_at = overview.now,
                  .details = Outage{}};
  const fleet::StatusPage& page = fleet.status_page;
  if (is_reported) finding.clues = {{.kind = Clue::Kind::status_page, .name = page.trouble, .at = page.trouble_since}};
  if (holds_us_up) add_stall(finding, overview, stall, hosted);
  return {std::move(finding)};
}

std::optional<Ending> end_of_report(const fleet::Overview& overview) {
  const fleet::Fleet& fleet = overview.fleet;
  if (fleet.status_page.read_at != long_ago && fleet.status_page.trouble.empty())
    return Ending{Resolution::recovered, Ending::Why::by_status_page};
  const Duration window = fleet.policy.detect.failure_window;
  if (overview.now < std::max(fleet.status_page.read_at, fleet.started) + window) return std::nullopt;
  return Ending{Resolution::window_passed, Ending::Why::by_status_page};
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  if (last.cause != cause_of_waits || last.waiting.empty()) return end_of_report(overview);
  const auto is_held_up = [&](const fleet::ScopedName& queue) {
    return std::ranges::find(last.waiting, queue.name, &Waiting::runs_on) != last.waiting.end();
  };
  const Time lately = last.confirmed_at - overview.fleet.policy.detect.queue_wait / 2;
  const auto was_served = [&](const fleet::ScopedName& queue) {
    return was_served_since(overview.fleet, queue, lately);
  };
  const bool any_was_served = std::ranges::any_of(
      overview.fleet.queues, [&](const auto& queue) { return is_held_up(queue.first) && was_served(queue.first); });
  const bool any_is_stuck = std::ranges::any_of(
      overview.queues, [&](const auto& queue) { return is_held_up(queue.first) && !was_served(queue.first); });
  // It recovers a part at a time, so a queue is given that long before its wait is taken for our own fault.
  if (any_is_stuck && overview.now < last.confirmed_at + overview.fleet.policy.detect.queue_wait) return std::nullopt;
  const bool others_are_served = any_is_stuck && std::ranges::any_of(overview.fleet.queues, [&](const auto& queue) {
                                   return was_served_since(overview.fleet, queue.first, last.confirmed_at);
                                 });
  if (any_was_served || others_are_served || overview.hosted.last_start > lately) return Ending{Resolution::recovered};
  if (!any_is_stuck) return Ending{Resolution::jobs_cancelled};
  const bool is_seen_stuck = std::ranges::any_of(overview.queues, [&](const auto& queue) {
    return is_held_up(queue.first) && has_waited_long(overview, *queue.second.jobs.front());
  });
  if (!is_seen_stuck) return std::nullopt;
  if (overview.fleet.status_page.trouble_seen_at >= last.since) return end_of_report(overview);
  const Duration window = overview.fleet.policy.detect.failure_window;
  if (overview.now < last.confirmed_at + window) return std::nullopt;
  return Ending{Resolution::window_passed};
}

}  // namespace

// It spans the scopes, so it asks of each job whether that is fresh.
Detector detector() { return {.kind = kind, .find = find, .end = end}; }

}  // namespace runnerwatch::detect::github_degraded

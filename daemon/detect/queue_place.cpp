#include "detect/queue_place.h"

#include "detect/wait.h"

namespace runnerwatch::detect {
namespace {

std::vector<Holder> holders_of(const Wait& wait) {
  std::map<fleet::Id, Holder> by_run;
  for (const fleet::RunnerView* view : wait.usable) {
    if (view->job && view->state == fleet::RunnerState::busy)
      ++by_run.try_emplace(view->job->run, Holder{view->job}).first->second.runners;
  }
  auto holders = list_of(by_run, [](const auto& run) { return run.second; });
  std::ranges::stable_sort(holders, std::greater{}, &Holder::runners);
  return holders;
}

std::vector<Time> rivals_of(const Wait& wait) {
  const fleet::Fleet& fleet = wait.overview.fleet;
  const fleet::ScopedName own{wait.repo.scope, fleet::runs_on(wait.job)};
  std::vector<Time> rivals;
  for (const auto& [name, queue] : wait.overview.queues) {
    const fleet::Job& first = *queue.jobs.front();
    const auto could_take_it = [&](const fleet::PoolEntry* pool) {
      return pool->second.serves(first.labels) &&
             holds(fleet::pools_serving(fleet, fleet.repo_of(first).scope, first.labels), pool);
    };
    if (name == own || std::ranges::none_of(wait.pools, could_take_it)) continue;
    for (const fleet::Job* job : queue.jobs) rivals.insert(rivals.end(), job->stands_for, job->queued_at);
  }
  std::ranges::sort(rivals);
  return rivals;
}

}  // namespace

const QueuePlaces::Outlook& QueuePlaces::outlook_of(const fleet::Job& job) {
  const fleet::Run& run = overview_.fleet.runs.at(job.run);
  // A runner group can go by the workflow and its branch.
  const bool groups_matter = !overview_.fleet.orgs.at(overview_.fleet.repo_of(job).org_list).groups.empty();
  const fleet::Id sort = groups_matter ? run.workflow : 0;
  const auto [entry, is_new] =
      outlooks_.try_emplace({run.repo, fleet::asks_for_own_run(job) ? run.id : sort, groups_matter ? run.branch : 0,
                             fleet::runs_on(job), fleet::is_overdue(overview_.fleet, job)});
  if (is_new) {
    const Wait wait = gather(overview_, job);
    entry->second = {why_waiting_so_far(overview_, job, nullptr), holders_of(wait), rivals_of(wait),
                     static_cast<std::size_t>(std::ranges::count_if(wait.usable, [](const fleet::RunnerView* view) {
                       return !view->job && view->state == fleet::RunnerState::busy;
                     }))};
  }
  return entry->second;
}

std::size_t QueuePlaces::older_than(const fleet::Job& job) {
  if (!older_.contains(job.id)) {
    std::vector<const fleet::Job*> queue =
        overview_.queues.at({overview_.fleet.repo_of(job).scope, fleet::runs_on(job)}).jobs;
    std::ranges::sort(queue, {}, [](const fleet::Job* each) { return std::pair(each->queued_at, each->id); });
    std::size_t ahead = 0;
    for (const fleet::Job* each : queue) older_[each->id] = std::exchange(ahead, ahead + each->stands_for);
  }
  return older_.at(job.id);
}

}  // namespace runnerwatch::detect

#include "fleet/facts/queue_history.h"

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

// Short-lived machines can pass between two listings, where those of an owner that isn't watched are never in one.
void note_unlisted_runner(const Fleet& fleet, QueueHistory& history, const Job& job, bool just_started) {
  constexpr std::size_t most_names = 10;
  const Duration period = fleet.lists.at(fleet.repo_of(job).org_list).period(fleet.policy.interval);
  const bool outlived_a_listing = job.ended() - std::max(*job.started, fleet.started) > 2 * period;
  const bool is_reused = just_started && holds(history.unlisted_names, job.runner_name);
  history.unlisted_ones_last = history.unlisted_ones_last || outlived_a_listing || is_reused;
  if (!just_started || is_reused) return;
  history.unlisted_names.push_back(job.runner_name);
  if (history.unlisted_names.size() > most_names) history.unlisted_names.erase(history.unlisted_names.begin());
}

}  // namespace

void note_in_queue_history(Fleet& fleet, const Repo& repo, const Job& job, bool just_started) {
  QueueHistory& history = fleet.queues[{repo.scope, runs_on(job)}];
  history.last_seen = std::max(history.last_seen, job.seen_at);
  if (job.started && !job.runner_listed && !job.hosted) note_unlisted_runner(fleet, history, job, just_started);
  if (!just_started) return;
  const RunnerList* list = fleet.list_holding(repo, job.runner_name);
  const auto note_start = [&](const std::string& key) {
    QueueHistory::Start& latest = history.starts[key];
    if (*job.started >= latest.at) latest = {*job.started, job.seen_at};
  };
  note_start(repo.own_list);
  if (!list || !list->of_repository()) note_start("");
  if (!job.runner_listed && !job.hosted) {
    history.unlisted_runner = job.runner_name;
    history.unlisted_seen_at_work = job.ended() >= fleet.started;
    history.listed_starts_since = 0;
  } else if (++history.listed_starts_since == 3) {
    history.unlisted_runner.clear();  // It was probably one of these, since deleted.
    history.unlisted_names.clear();
    history.unlisted_ones_last = false;
  }
}

void forget_as_unlisted(Fleet& fleet, const std::string& runner_name) {
  for (auto& [_, queue] : fleet.queues) {
    if (queue.unlisted_runner == runner_name) queue.unlisted_runner.clear();
    std::erase(queue.unlisted_names, runner_name);
  }
}

}  // namespace runnerwatch::fleet

#include "fleet/history/learning.h"
#include "store/past.h"
#include "store/rows.h"

namespace runnerwatch::store {

void learn_from_history(const SQLite::Database& database, fleet::Fleet& fleet) {
  // About a second's work.
  constexpr int most_jobs = 300'000;
  constexpr int jobs_between_trims = 10'000;
  std::map<std::string_view, const fleet::Repo*> repos;
  for (const auto& [_, repo] : fleet.repos) repos[repo.name] = &repo;
  std::set<std::string_view> static_runners;
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (runner.service.reused) static_runners.insert(name);
    }
  }
  baseline::Baselines stored = std::exchange(fleet.baselines, {});
  SQLite::Statement rows(
      database, "SELECT * FROM past_jobs WHERE at > (SELECT max(at) FROM past_jobs) - ? ORDER BY at DESC LIMIT ?");
  bind_all(rows, baseline::days_kept * one_day, most_jobs);
  Time newest = long_ago;
  for (int count = 1; rows.executeStep(); ++count) {
    fleet::JobRecord job = job_in(rows);
    newest = std::max(newest, job.ended);
    job.on_static_runner = static_runners.contains(job.runner);
    if (const fleet::Repo* const* repo = find_in(repos, job.repo))
      fleet::learn_from(fleet, (*repo)->scope, job,
                        job.name.empty() ? 0 : fleet::kind_of((*repo)->id, job.workflow, job.name));
    if (count % jobs_between_trims == 0) fleet.baselines.trim(newest);
  }
  fleet.baselines.kinds.merge(stored.kinds);
  fleet.baselines.runners.merge(stored.runners);
}

}  // namespace runnerwatch::store

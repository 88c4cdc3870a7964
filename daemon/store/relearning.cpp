#include "fleet/history/learning.h"
#include "store/past.h"
#include "store/rows.h"

namespace runnerwatch::store {
namespace {

constexpr int jobs_between_trims = 10'000;

// The newest first, each with its repository if that is still watched.
template <typename Visit>
void each_recent_job(const SQLite::Database& database, const fleet::Fleet& fleet, Duration span, int most,
                     Visit visit) {
  std::map<std::string, const fleet::Repo*> repos;
  for (const auto& [_, repo] : fleet.repos) repos[repo.name] = &repo;
  SQLite::Statement rows(
      database, "SELECT * FROM past_jobs WHERE at > (SELECT max(at) FROM past_jobs) - ? ORDER BY at DESC LIMIT ?");
  bind_all(rows, span, most);
  while (rows.executeStep()) {
    fleet::JobRecord job = job_in(rows);
    // Only a job from before format 4 lacks the id.
    const fleet::Repo* repo = job.repo_id == 0 ? repos[job.repo] : fleet.repo_with_id(job.repo_id);
    if (repo) visit(rows, job, *repo, job.name.empty() ? 0 : fleet::kind_of(repo->id, job.workflow, job.name));
  }
}

void learn_baselines(const SQLite::Database& database, fleet::Fleet& fleet) {
  // About a second's work.
  constexpr int most_jobs = 300'000;
  std::set<std::string_view> static_runners;
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (runner.service.reused) static_runners.insert(name);
    }
  }
  baseline::Baselines stored = std::exchange(fleet.baselines, {});
  Time newest = long_ago;
  int count = 0;
  each_recent_job(database, fleet, baseline::days_kept * one_day, most_jobs,
                  [&](const SQLite::Statement&, fleet::JobRecord& job, const fleet::Repo& repo, baseline::Kind kind) {
                    newest = std::max(newest, job.ended);
                    job.on_static_runner = static_runners.contains(job.runner);
                    fleet::learn_from(fleet, repo.scope, job, kind);
                    if (++count % jobs_between_trims == 0) fleet.baselines.trim(newest);
                  });
  fleet.baselines.kinds.merge(stored.kinds);
  fleet.baselines.runners.merge(stored.runners);
}

// One from before format 4 has only its cause to go by.
std::optional<compare::Traits> traits_by_cause(const fleet::JobRecord& job, const std::string& commit) {
  using enum compare::Outcome;
  const std::string cause = job.cause.value_or("unknown");
  const bool is_from_other_jobs = cause == "runner_failing" || cause == "pool_failing";
  compare::Traits traits{passed,
                         static_cast<std::uint32_t>(stable_hash(commit.empty() ? std::to_string(job.run) : commit))};
  if (job.conclusion == "success") return traits;
  const judge::Blame blame = judge::cause_named(cause, {}).blame;
  if (job.conclusion != "failure" || blame == judge::Blame::external || !judge::may_be_the_machines_doing(cause, {}))
    return std::nullopt;
  traits.outcome = blame == judge::Blame::infrastructure && !is_from_other_jobs ? machine : unread;
  if (cause == "disk_full") traits.outcome = disk_full;
  return traits;
}

std::optional<compare::Traits> traits_in(const SQLite::Statement& row, const fleet::JobRecord& job) {
  enum Column { sha = 15, repo_id = 17, outcome, change, branch, step, error };
  if (row.getColumnCount() <= repo_id || (row.isColumnNull(repo_id) && row.isColumnNull(outcome)))
    return traits_by_cause(job, row.getColumn(sha).getString());
  const auto number = [&](Column column) { return row.getColumn(column).getUInt(); };
  if (row.isColumnNull(outcome) || number(outcome) > static_cast<unsigned>(compare::Outcome::timed_out))
    return std::nullopt;
  return {
      {static_cast<compare::Outcome>(number(outcome)), number(change), number(branch), number(step), number(error)}};
}

void recall_results(const SQLite::Database& database, fleet::Fleet& fleet) {
  constexpr int most_jobs = 100'000;
  Time newest = long_ago;
  int count = 0;
  each_recent_job(
      database, fleet, compare::Results::kept_for, most_jobs,
      [&](const SQLite::Statement& row, fleet::JobRecord& job, const fleet::Repo& repo, compare::KindKey kind) {
        newest = std::max(newest, job.ended);
        job.traits = traits_in(row, job);
        if (kind != 0 && !job.runner.empty()) fleet::add_result(fleet, repo.id, job, kind);
        if (++count % (jobs_between_trims / 4) == 0) fleet::trim_results(fleet, newest);
      });
}

}  // namespace

void learn_from_history(const SQLite::Database& database, fleet::Fleet& fleet) {
  if (fleet.baselines.waits.empty()) learn_baselines(database, fleet);
  recall_results(database, fleet);
}

}  // namespace runnerwatch::store

#include "actions/decide/policy.h"
#include "fleet/blame/verdict.h"

namespace runnerwatch::actions {
namespace {

using fleet::Job;
using fleet::Run;

// A machine that dies on a Friday is mended on the Monday.
constexpr Duration longest_wait_for_a_repair = 4 * one_day;
constexpr std::size_t most_reruns_under_way = 5;
constexpr std::size_t fewest_jobs_at_once = 10;

bool names_exactly(const Options::Rerun& options, const fleet::RunReport& run) {
  return std::ranges::any_of(options.workflows, [&](const std::string& name) {
    return name == run.workflow_name || stable_hash(".github/workflows/" + name) == run.workflow_file;
  });
}

// Empty unless the infrastructure is surely to blame.
std::string cause_of_loss(const fleet::Fleet& fleet, const Run& run, const Job& job) {
  if (job.attempt != run.attempt || !run.clues.contains(job.id) || run.awaits_verdict_on(job)) return "";
  if (!fleet::is_lost(fleet, {job.cause.value_or("")}) && fleet::covering_kind(fleet, job.id).empty()) return "";
  const judge::Verdict verdict = fleet::verdict_on(fleet, run, job);
  return verdict.blame == judge::Blame::infrastructure && verdict.is_sure ? verdict.cause : "";
}

void note_how_it_ended(const Scene& scene, const Run& run, LostRun& lost) {
  const Options::Rerun& options = *scene.options.rerun;
  lost.is_for_a_person = !matches_any(options.repos, scene.fleet.repos.at(run.repo).name) ||
                         (!matches_any(options.workflows, run.workflow_name) && !names_exactly(options, run));
  lost.objection = objection_to(run, options);
  Time last_loss = long_ago;
  bool has_timed_out = false;
  lost.is_judged = fleet::is_settled(scene.fleet, run) || fleet::is_told_in_full(run);
  for (const auto& [id, job] : run.jobs) {
    if (lost.has_job(id)) last_loss = std::max(last_loss, job.ended());
    has_timed_out = has_timed_out || job.cause == "timed_out";
    lost.is_judged = lost.is_judged && !run.awaits_verdict_on(job);
  }
  // One that began afterwards needed the lost ones, as a gate over a matrix does.
  lost.has_other_failures = std::ranges::any_of(run.jobs, [&](const auto& entry) {
    const Job& job = entry.second;
    const bool follows = job.cause == "fail_fast" || (job.created >= last_loss && job.created > run.created);
    return job.attempt == run.attempt && fleet::did_not_succeed(job) && !lost.has_job(job.id) && !follows;
  });
  if (!lost.is_judged || !lost.objection.empty()) return;
  // GitHub would run it again, and undo what someone wanted.
  if (run.conclusion == "cancelled" && !has_timed_out) lost.objection = "It was cancelled.";
  // A recording may name no branch.
  if (run.branch == stable_hash("")) return;
  for (const auto& [id, other] : scene.fleet.runs) {
    if (other.repo == run.repo && overtakes(other, run)) lost.objection = fmt::format("Run {} has overtaken it.", id);
  }
}

void note_lost_run(const Scene& scene, const Run& run) {
  auto& lost_runs = scene.memory.lost_runs;
  LostRun* lost = find_in(lost_runs, run.id);
  if (lost && lost->attempt == run.attempt && lost->action != 0) return;
  if (lost && lost->attempt != run.attempt) {
    // Someone else has run it again.
    if (lost->action == 0) lost_runs.erase(run.id);
    lost = nullptr;
  }
  for (const auto& [id, _] : run.clues) {
    const Job& job = run.jobs.at(id);
    std::string cause = lost && lost->has_job(id) ? "" : cause_of_loss(scene.fleet, run, job);
    if (cause.empty()) continue;
    if (!lost) lost = &(lost_runs[run.id] = {run.repo, run.attempt, scene.now});
    lost->jobs.push_back({id, job.name, std::move(cause), job.labels, job.pool});
  }
  if (lost) note_how_it_ended(scene, run, *lost);
}

void note_story(const Scene& scene, LostRun& lost) {
  const LostJob& job = lost.jobs.front();
  for (const alert::Incident* incident : scene.incidents) {
    // An incident names a thousand jobs at most.
    const bool is_of_its_pool = incident->finding.key == detect::Key{"heartbeat_lost", job.pool.scope, job.pool.name} &&
                                incident->finding.since <= lost.since && lost.action == 0;
    if (is_of_its_pool || incident->finding.has_job(job.id)) {
      lost.story = incident->story;
      return;
    }
  }
}

void note_results(const fleet::Fleet& fleet, Action& action) {
  const Run* run = action.outcome == Outcome::done ? find_in(fleet.runs, action.subject) : nullptr;
  if (!run || run->attempt <= action.attempt) return;
  for (const auto& [_, job] : run->jobs) {
    const auto name = std::ranges::find(action.undecided_jobs, job.name);
    if (job.attempt != action.attempt + 1 || job.copy || job.status != fleet::JobStatus::completed ||
        name == action.undecided_jobs.end())
      continue;
    action.undecided_jobs.erase(name);
    action.passed += job.conclusion == "success" ? 1 : 0;
  }
}

// Empty if its runners are fit to take it.
std::string repair_awaited(const Scene& scene, const std::string& scope, const LostJob& job, bool is_the_first) {
  const alert::Incident* queue = scene.active("queue_starved", {scope, fleet::name_of_queue(job.labels)});
  if (queue && !queue->finding.is_a_full_queue() && !queue->finding.is_a_draining_queue()) return "its queue to move";
  const auto pools = fleet::pools_serving(scene.fleet, scope, job.labels);
  bool has_a_runner = pools.empty();
  for (const fleet::PoolEntry* pool : pools) {
    if (scene.active("pool_failing", pool->first)) return "its pool to stop failing";
    const alert::Incident* loss = scene.active("heartbeat_lost", pool->first);
    // A pool that scales to zero shows that it is well only when it is given a job.
    const bool can_scale =
        pool->second.is_autoscaled() && (is_the_first || !loss || loss->finding.severity < detect::Severity::critical);
    has_a_runner = has_a_runner || can_scale || scene.overview.pools.at(pool->first).online() > 0;
  }
  return has_a_runner ? "" : "a runner to come online";
}

// The re-runs that have been asked for lately.
struct Pace {
  std::size_t under_way = 0;
  int in_the_hour = 0;
  std::map<fleet::ScopedName, std::size_t> fresh_jobs;  // They may not have started yet.

  void count(const Action& action, const Scene& scene) {
    if (action.kind != Kind::rerun || action.has_come_to_nothing()) return;
    under_way += action.is_over ? 0 : 1;
    in_the_hour += action.at > scene.now - 1h ? 1 : 0;
    if (action.at > scene.now - scene.fleet.policy.thresholds(action.pool).queue_wait)
      fresh_jobs[action.pool] += action.jobs;
  }

  bool has_room_in(const fleet::ScopedName& pool, const Scene& scene) {
    const fleet::PoolView* view = find_in(scene.overview.pools, pool);
    const std::size_t size = view && view->pool ? std::max(view->online(), view->pool->peak.online) : 0;
    return under_way < most_reruns_under_way && in_the_hour < scene.options.rerun->per_hour &&
           fresh_jobs[pool] < std::max(size, fewest_jobs_at_once);
  }
};

bool has_a_queue(const Scene& scene, const fleet::ScopedName& pool) {
  return std::ranges::any_of(scene.overview.queues, [&](const auto& queue) {
    return queue.first.scope == pool.scope && queue.second.pool == pool.name;
  });
}

// Empty if it may go now.
std::string what_it_awaits(const Scene& scene, const LostRun& lost, Pace& pace) {
  if (!lost.is_judged) return "its run to end, and its failures to be read";
  for (const LostJob& job : lost.jobs) {
    std::string repair = repair_awaited(scene, scene.fleet.repos.at(lost.repo).scope, job,
                                        pace.fresh_jobs[job.pool] == 0 && !has_a_queue(scene, job.pool));
    if (!repair.empty()) return repair;
  }
  return pace.has_room_in(lost.jobs.front().pool, scene) ? "" : "its turn";
}

// Empty if it may yet be re-run.
std::string why_not(const Scene& scene, fleet::Id run, const LostRun& lost) {
  if (!lost.objection.empty()) return lost.objection;
  if (!lost.is_judged && !scene.fleet.runs.contains(run)) return "Its other failures could not be read.";
  if (lost.attempt >= scene.options.rerun->attempts)
    return fmt::format("It has had its {}.", count_of(lost.attempt, "attempt"));
  if (lost.since < scene.now - longest_wait_for_a_repair)
    return fmt::format("It has waited {} for {}.", describe(longest_wait_for_a_repair), lost.waits_for);
  return "";
}

}  // namespace

std::string objection_to(const fleet::RunReport& run, const Options::Rerun& options) {
  if (run.from_fork == true) return "It comes from a fork.";
  // A push can deploy too, and only the name shows it.
  const bool ships =
      run.is_dispatched || (!run.is_proposed && matches_any({"*deploy*", "*release*", "*publish*"}, run.workflow_name));
  return ships && !names_exactly(options, run)
             ? "It is a release, a deployment or a dispatch, and rerun.workflows doesn't name it."
             : "";
}

bool overtakes(const fleet::RunReport& newer, const fleet::RunReport& run) {
  return std::pair(newer.created, newer.id) > std::pair(run.created, run.id) && newer.workflow == run.workflow &&
         newer.branch == run.branch && newer.is_proposed == run.is_proposed && newer.from_fork != true &&
         newer.conclusion != "skipped";
}

JobNote::Rerun rerun_of(const Memory& memory, fleet::Id run, fleet::Id job) {
  using enum JobNote::Rerun;
  const LostRun* lost = find_in(memory.lost_runs, run);
  if (!lost || !lost->has_job(job) || (lost->has_other_failures && lost->jobs.front().id != job)) return none;
  const Action* action = find_in(memory.ledger.actions, lost->action);
  if (!action) return lost->action == 0 && !lost->is_for_a_person && lost->objection.empty() ? planned : none;
  if (!action->is_over) return planned;
  return action->outcome == Outcome::done ? under_way : none;
}

Action& ask_for_rerun(const Scene& scene, fleet::Id run, const std::string& by) {
  LostRun& lost = scene.memory.lost_runs.at(run);
  const std::string& repo = scene.fleet.repos.at(lost.repo).current_name();
  auto causes = list_of(lost.jobs, &LostJob::cause);
  sort_unique(causes);
  auto names = list_of(lost.jobs, &LostJob::name);
  // GitHub re-runs one job, or all that failed.
  if (lost.has_other_failures) names.resize(1);
  Action& action = scene.memory.ledger.add(
      {.kind = Kind::rerun,
       .target = fmt::format("{}/{}/actions/runs/{}", scene.fleet.policy.web_url, repo, run),
       .by = by,
       .reason = fmt::format("{} lost: {}", count_of(lost.jobs.size(), "job was", "jobs were"), name_some(causes)),
       .place = repo,
       .subject = run,
       .repo = lost.repo,
       .story = lost.story,
       .attempt = lost.attempt,
       .only_job = lost.has_other_failures ? lost.jobs.front().id : 0,
       .pool = lost.jobs.front().pool,
       .jobs = names.size(),
       .undecided_jobs = names},
      scene.now);
  lost.action = action.id;
  lost.waits_for.clear();
  if (!lost.objection.empty()) scene.memory.ledger.finish(action, Outcome::refused, lost.objection);
  return action;
}

void review_reruns(const Scene& scene) {
  Memory& memory = scene.memory;
  std::erase_if(memory.lost_runs, [&](const auto& entry) {
    return !scene.options.rerun || !scene.fleet.repos.contains(entry.second.repo) ||
           entry.second.since < scene.now - longest_wait_for_a_repair - 1h;
  });
  if (!scene.options.rerun) return;
  for (const auto& [id, run] : scene.fleet.runs) {
    if (!run.clues.empty() || memory.lost_runs.contains(id)) note_lost_run(scene, run);
  }
  Pace pace;
  for (auto& [_, action] : memory.ledger.actions) {
    if (!action.undecided_jobs.empty()) note_results(scene.fleet, action);
    pace.count(action, scene);
  }
  const std::string reason_to_wait = scene.reason_to_wait();
  for (auto& [id, lost] : memory.lost_runs) {
    note_story(scene, lost);
    if (lost.is_for_a_person) lost.waits_for.clear();
    if (lost.action != 0 || lost.is_for_a_person) continue;
    if (std::string refusal = why_not(scene, id, lost); !refusal.empty()) {
      Action& action = ask_for_rerun(scene, id, by_itself);
      if (!action.is_over) memory.ledger.finish(action, Outcome::refused, std::move(refusal));
      continue;
    }
    lost.waits_for = reason_to_wait.empty() ? what_it_awaits(scene, lost, pace) : reason_to_wait;
    if (lost.waits_for.empty()) pace.count(ask_for_rerun(scene, id, by_itself), scene);
  }
}

}  // namespace runnerwatch::actions

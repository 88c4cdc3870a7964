#include <ranges>

#include "actions/decide/policy.h"
#include "fleet/blame/verdict.h"

namespace runnerwatch::actions {
namespace {

using PullKey = std::pair<fleet::Id, fleet::Id>;

constexpr int intervals_between_edits = 4;
constexpr Duration pulls_are_kept_for = 14 * one_day;

// Empty unless it has failed, or is stuck.
std::optional<JobNote> note_on(const Scene& scene, const fleet::Run& run, const fleet::Job& job) {
  JobNote note{job.id, run.workflow_name, job.name, job.url};
  if (fleet::waits_for_runner(run, job, scene.now) && fleet::is_overdue(scene.fleet, job)) {
    const alert::Incident* queue =
        scene.active("queue_starved", {scene.fleet.repos.at(run.repo).scope, fleet::runs_on(job)});
    // A mistyped label is the change's.
    if (!queue || queue->finding.is_a_full_queue() || queue->finding.may_be_a_typo()) return std::nullopt;
    note.cause = queue->finding.cause;
    note.blame = judge::Blame::infrastructure;
    note.is_sure = note.waits = true;
    return note;
  }
  if (!fleet::did_not_succeed(job) || run.awaits_verdict_on(job)) return std::nullopt;
  const judge::Verdict verdict = fleet::verdict_on(scene.fleet, run, job);
  if (verdict.blame == judge::Blame::none) return std::nullopt;
  note.cause = verdict.cause;
  note.blame = verdict.blame;
  note.is_sure = verdict.is_sure;
  if (!scene.options.dry_run) note.rerun = rerun_of(scene.memory, run.id, job.id);
  return note;
}

std::vector<JobNote> notes_on(const Scene& scene, const fleet::Run& run, const std::vector<JobNote>& before) {
  std::vector<JobNote> notes;
  for (const auto& [id, job] : run.jobs) {
    if (job.attempt != run.attempt) continue;
    const auto earlier =
        std::ranges::find_if(before, [&](const JobNote& note) { return note.name == job.name && !note.waits; });
    if (auto note = job.copy ? std::nullopt : note_on(scene, run, job)) {
      notes.push_back(std::move(*note));
    } else if (earlier != before.end() && (job.copy || earlier->is_not_caused_by_change())) {
      notes.push_back(*earlier);
      if (!job.copy && id != earlier->id)
        notes.back().rerun = job.conclusion == "success" ? JobNote::Rerun::passed : JobNote::Rerun::under_way;
    }
  }
  // Where one job is re-run, the other failures stand, whether or not the new attempt lists them.
  for (const JobNote& note : before) {
    const auto is_listed = [&](const auto& entry) {
      return entry.second.attempt == run.attempt && entry.second.name == note.name;
    };
    if (run.attempt > 1 && !note.waits && std::ranges::none_of(run.jobs, is_listed)) notes.push_back(note);
  }
  return notes;
}

bool has_a_failure_to_explain(const std::vector<JobNote>& notes) {
  return std::ranges::any_of(notes, &JobNote::is_not_caused_by_change);
}

// `runs` are the newest first.
void note_runs(const Scene& scene, const PullKey& key, const std::vector<const fleet::Run*>& runs) {
  const PullRequest* known = find_in(scene.memory.pulls, key);
  PullRequest pull = known ? *known : PullRequest();
  if (runs.front()->id > pull.newest_run) {
    if (std::exchange(pull.commit, runs.front()->commit) != runs.front()->commit) pull.notes.clear();
    pull.newest_run = runs.front()->id;
  }
  std::set<fleet::Id> workflows;
  for (const fleet::Run* run : runs) {
    const bool is_read = !run->jobs.empty() && run->jobs.rbegin()->second.attempt == run->attempt;
    if (run->commit == pull.commit && workflows.insert(run->workflow).second && is_read)
      pull.notes[run->workflow] = notes_on(scene, *run, pull.notes[run->workflow]);
  }
  std::erase_if(pull.notes, [](const auto& entry) { return entry.second.empty(); });
  const bool needs_a_comment =
      std::ranges::any_of(pull.notes, [](const auto& entry) { return has_a_failure_to_explain(entry.second); });
  if (!needs_a_comment && pull.asked_at == long_ago) {
    scene.memory.pulls.erase(key);
    return;
  }
  if (!known || known->notes != pull.notes) {
    pull.has_news = true;
    pull.changed_at = scene.now;
  }
  scene.memory.pulls[key] = std::move(pull);
}

}  // namespace

void review_comments(const Scene& scene) {
  auto& pulls = scene.memory.pulls;
  std::erase_if(pulls, [&](const auto& entry) {
    return !scene.fleet.repos.contains(entry.first.first) || entry.second.changed_at < scene.now - pulls_are_kept_for;
  });
  if (!scene.options.comment) return;
  std::map<PullKey, std::vector<const fleet::Run*>> runs;
  for (const auto& [_, run] : scene.fleet.runs | std::views::reverse) {
    if (run.pull != 0 && run.from_fork == false &&
        matches_any(scene.options.comment->repos, scene.fleet.repos.at(run.repo).name))
      runs[{run.repo, run.pull}].push_back(&run);
  }
  for (const auto& [key, of_pull] : runs) note_runs(scene, key, of_pull);
  if (!scene.reason_to_wait().empty()) return;

  for (auto& [key, pull] : pulls) {
    if (!pull.has_news || scene.now < pull.asked_at + intervals_between_edits * scene.fleet.policy.interval) continue;
    const std::string& repo = scene.fleet.repos.at(key.first).current_name();
    std::string target = fmt::format("{}/{}/pull/{}", scene.fleet.policy.web_url, repo, key.second);
    if (const Action* last = scene.memory.ledger.latest(Kind::comment, target); last && !last->is_over) continue;
    scene.memory.ledger.add({.kind = Kind::comment,
                             .target = std::move(target),
                             .reason = pull.asked_at == long_ago ? "jobs failed or wait through no fault of the change"
                                                                 : "its jobs have moved on",
                             .place = repo,
                             .subject = key.second,
                             .repo = key.first},
                            scene.now);
    pull.asked_at = scene.now;
    pull.has_news = false;
  }
}

}  // namespace runnerwatch::actions

#include "core/lost_jobs.h"

#include "fleet/blame/verdict.h"

namespace runnerwatch::core {
namespace {

using fleet::JobRecord;

// GitHub fails a lost runner's job up to 10 minutes later, when the incident may be over.
constexpr Duration aftermath = 15min;

// An incident names a thousand jobs at most, and a queue only those that waited at one moment.
bool is_part_of(const JobRecord& job, const alert::Incident& incident) {
  const detect::Finding& finding = incident.finding;
  if (finding.has_job(job.id)) return true;
  if (job.ended < finding.since || job.ended - aftermath > incident.resolved_at.value_or(never)) return false;
  if (!job.started) {
    return std::ranges::any_of(finding.waiting, [&](const detect::Waiting& each) {
      return each.runs_on == job.runs_on && (each.repo == job.repo || finding.key.scope == job.pool.scope);
    });
  }
  return finding.key == detect::Key{"heartbeat_lost", job.pool.scope, job.pool.name} && job.cause &&
         judge::is_loss_of_runner(*job.cause) &&
         (finding.churns() || finding.runners.empty() || finding.names(job.runner));
}

}  // namespace

LostJobsQuery::LostJobsQuery(const Monitor& monitor, std::string incident, std::string stories, Time since, Time at)
    : incidents{.id = std::move(incident), .stories = std::move(stories)},
      from(since),
      now(at),
      fleet(fleet::copy_for_blaming(monitor.fleet())) {
  if (incidents.id.empty() && incidents.stories.empty())
    incidents = {.ended_after = from - aftermath, .kind = "heartbeat_lost"};
  for (const auto& [_, record] : monitor.book().memory().incidents) {
    if (incidents.takes(record)) open.push_back(with_every_job(record));
  }
  for (const auto& [_, run] : monitor.fleet().runs) {
    for (const auto& [id, job] : run.jobs) {
      if (job.awaits_diagnosis || fleet::runs_on_own_runner(run, job, now)) unsettled.insert(id);
    }
  }
}

std::optional<LostJobs> find_lost_jobs(const LostJobsQuery& query, const Archive& archive) {
  std::vector<alert::Incident> incidents = archive.incidents(query.incidents);
  incidents.insert(incidents.end(), query.open.begin(), query.open.end());
  if (query.is_by_incident() && incidents.empty()) return std::nullopt;
  const auto is_asked_for = [&](const std::string& repo) {
    return query.repos.empty() || matches_any(query.repos, repo);
  };
  Time first = never;
  Time last = long_ago;
  std::set<fleet::Id> interrupted;
  for (const alert::Incident& incident : incidents) {
    first = std::min(first, incident.finding.since - aftermath);
    last = std::max(last, incident.resolved_at.value_or(query.now) + aftermath);
    for (const detect::JobRef& job : incident.finding.jobs) {
      if (incident.finding.key.kind == "heartbeat_lost" && is_asked_for(job.repo)) interrupted.insert(job.id);
    }
  }
  std::size_t unjudged = 0;
  const auto is_wanted = [&](const JobRecord& job) {
    const auto has_it = [&](const alert::Incident& incident) { return is_part_of(job, incident); };
    if (!is_asked_for(job.repo)) return false;
    if (fleet::is_lost(query.fleet, job.as_failed(), interrupted.contains(job.id)))
      return !query.is_by_incident() || std::ranges::any_of(incidents, has_it);
    unjudged += job.conclusion == "failure" && job.cause.value_or("unknown") == "unknown" ? 1 : 0;
    return false;
  };
  LostJobs lost{query.is_by_incident()
                    ? archive.failures(std::max(query.from, first), last, is_wanted, LostJobsQuery::most_jobs)
                    : archive.failures(query.from, never, is_wanted, LostJobsQuery::most_jobs)};
  lost.unjudged = unjudged;
  for (const JobRecord& job : lost.jobs) interrupted.erase(job.id);
  lost.unsettled = std::ranges::count_if(interrupted, [&](fleet::Id id) { return query.unsettled.contains(id); });
  return lost;
}

std::string_view objection_on_record(const RunStatus* run, const JobRecord& last_lost, Time now) {
  constexpr int most_attempts = 50;
  if (run && run->from_fork == true) return "fork";
  if (run && run->attempt > last_lost.attempt) return "already_rerun";
  if (last_lost.cause == "superseded" || (run && run->overtaken_by != 0)) return "overtaken";
  if (run && run->created <= now - 30 * one_day) return "too_old";
  if (last_lost.attempt >= most_attempts) return "too_many_attempts";
  return run && run->from_fork ? "" : "unknown";
}

}  // namespace runnerwatch::core

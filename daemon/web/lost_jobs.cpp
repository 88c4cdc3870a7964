#include "web/lost_jobs.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "http/url.h"
#include "web/history.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;
using fleet::JobRecord;

constexpr std::size_t most_lost_jobs = 20'000;
// GitHub fails a lost runner's job up to 10 minutes later, when the incident may be over.
constexpr Duration aftermath = 15min;

// All that the other thread needs.
struct Search {
  core::IncidentQuery incidents;
  Time from;
  Time now;
  std::vector<alert::Incident> open;
  std::set<fleet::Id> unsettled;  // Jobs that are running, or whose cause is still to be read.
  judge::OperatorRules causes;
  std::vector<std::string> repos;  // Globs.
  bool is_stored = true;
  std::string host;  // GitHub's, as gh takes it.

  bool is_by_incident() const { return incidents.kind.empty(); }
  bool takes(const std::string& repo) const { return repos.empty() || matches_any(repos, repo); }
};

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

// Empty if nothing speaks against running it again.
std::string_view objection_to(const core::RunFate* run, int last_lost_attempt, Time now) {
  constexpr int most_attempts = 50;
  if (run && run->from_fork == true) return "fork";
  if (run && run->attempt > last_lost_attempt) return "already_rerun";
  if (run && run->overtaken_by != 0) return "overtaken";
  if (run && run->created <= now - 30 * one_day) return "too_old";
  if (last_lost_attempt >= most_attempts) return "too_many_attempts";
  return run && run->from_fork ? "" : "unknown";
}

json::array runs_json(const core::Archive::Failures& lost, Time now) {
  std::map<fleet::Id, std::vector<const JobRecord*>> by_run;
  for (const JobRecord& job : lost.jobs) {
    if (job.run != 0) by_run[job.run].push_back(&job);
  }
  json::array runs;
  for (const auto& [id, jobs] : by_run) {
    const core::RunFate* fate = find_in(lost.runs, id);
    const std::string_view objection =
        objection_to(fate, std::ranges::max(jobs, {}, &JobRecord::attempt)->attempt, now);
    runs.push_back(
        json::object{{"run_id", id},
                     {"repo", jobs.front()->repo},
                     {"lost_jobs", jobs.size()},
                     {"objection", text_or_null(objection)},
                     {"overtaken_by", objection == "overtaken" ? json::value(fate->overtaken_by) : json::value()},
                     {"in_progress", fate && !fate->completed}});
  }
  return runs;
}

json::object lost_job_json(const JobRecord& job) {
  json::object object = alert::to_json(detect::JobRef{job.id, job.run, job.repo, job.name, job.url, job.runner});
  object["scope"] = job.pool.scope;
  object["pool"] = job.pool.name;
  object["cause"] = job.cause.value_or("unknown");
  object["ended_at"] = iso_time(job.ended);
  return object;
}

http::Response answer(Search search, const core::Archive& archive) {
  std::vector<alert::Incident> incidents = archive.incidents(search.incidents);
  std::ranges::move(search.open, std::back_inserter(incidents));
  if (search.is_by_incident() && incidents.empty()) {
    const core::IncidentQuery& asked = search.incidents;
    return error_reply(
        404, fmt::format("no {} is open or in the history", asked.id.empty() ? "story " + shorten(asked.stories, 40)
                                                                             : "incident " + shorten(asked.id, 40)));
  }
  Time first = never;
  Time last = long_ago;
  std::set<fleet::Id> cut_off;  // Their annotations may be out of the token's reach.
  for (const alert::Incident& incident : incidents) {
    first = std::min(first, incident.finding.since - aftermath);
    last = std::max(last, incident.resolved_at.value_or(search.now) + aftermath);
    if (incident.finding.key.kind != "heartbeat_lost") continue;
    for (const detect::JobRef& job : incident.finding.jobs) {
      if (search.takes(job.repo)) cut_off.insert(job.id);
    }
  }
  const auto is_lost = [&](const JobRecord& job) {
    const bool is_blamed = job.cause.value_or("unknown") == "unknown"
                               ? cut_off.contains(job.id)
                               : judge::cause_named(*job.cause, search.causes).blame == judge::Blame::infrastructure;
    const auto has_it = [&](const alert::Incident& incident) { return is_part_of(job, incident); };
    return is_blamed && search.takes(job.repo) && (!search.is_by_incident() || std::ranges::any_of(incidents, has_it));
  };
  const auto lost = search.is_by_incident()
                        ? archive.failures(std::max(search.from, first), last, is_lost, most_lost_jobs)
                        : archive.failures(search.from, never, is_lost, most_lost_jobs);
  json::array jobs;
  for (const JobRecord& job : lost.jobs) {
    jobs.push_back(lost_job_json(job));
    cut_off.erase(job.id);
  }
  return json_reply(200, {{"jobs", std::move(jobs)},
                          {"runs", runs_json(lost, search.now)},
                          {"host", search.host},
                          {"unsettled_jobs",
                           std::ranges::count_if(cut_off, [&](fleet::Id id) { return search.unsettled.contains(id); })},
                          {"truncated", lost.jobs.size() == most_lost_jobs},
                          {"stored", search.is_stored}});
}

}  // namespace

http::Response lost_jobs(const http::Request& request, const Context& context) {
  const auto parameter = [&](const char* name) { return http::form_field(http::query_of(request.url), name); };
  Search search{
      .incidents = {.id = lower(parameter("incident").value_or("")), .stories = lower(parameter("story").value_or(""))},
      .now = context.now,
      .causes = context.monitor.fleet().policy.causes};
  const std::string& web_url = context.monitor.fleet().policy.web_url;
  search.host = web_url.substr(web_url.find("//") + 2);
  const bool names_one = !search.incidents.id.empty() || !search.incidents.stories.empty();
  // An unset variable in a script must not widen it to the whole day.
  if (!names_one && (parameter("incident") || parameter("story")))
    return error_reply(400, "the id of the incident or story is empty");
  const auto since = parse_duration(parameter("since").value_or(names_one ? "3650d" : "1d"));
  if (!since) return error_reply(400, "since must be a duration, such as 1d");

  if (const auto repos = parameter("repo")) search.repos = split(*repos, ',');
  search.from = context.now - *since;
  if (!names_one) search.incidents = {.ended_after = search.from - aftermath, .kind = "heartbeat_lost"};

  context.monitor.want_history_stored();
  context.commit();
  search.is_stored = context.health.store_error.empty();
  for (const auto& [_, record] : context.monitor.book().memory().incidents) {
    if (search.incidents.takes(record)) search.open.push_back(with_every_job(record));
  }
  for (const auto& [_, run] : context.monitor.fleet().runs) {
    for (const auto& [id, job] : run.jobs) {
      if (job.awaits_diagnosis || fleet::runs_on_own_runner(run, job, context.now)) search.unsettled.insert(id);
    }
  }
  return from_history(context,
                      [search = std::move(search)](const core::Archive& archive) { return answer(search, archive); });
}

}  // namespace runnerwatch::web

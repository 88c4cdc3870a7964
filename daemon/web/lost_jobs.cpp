#include "core/lost_jobs.h"

#include <fmt/format.h>

#include "http/url.h"
#include "report/figures.h"
#include "web/handlers.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;
using fleet::JobRecord;

json::array runs_json(const core::Archive::Failures& lost, Time now) {
  std::map<fleet::Id, std::vector<const JobRecord*>> by_run;
  for (const JobRecord& job : lost.jobs) {
    if (job.run != 0) by_run[job.run].push_back(&job);
  }
  json::array runs;
  for (const auto& [id, jobs] : by_run) {
    const core::RunStatus* run_status = find_in(lost.runs, id);
    const std::string_view objection = core::objection_on_record(
        run_status,
        *std::ranges::max(jobs, {}, [](const JobRecord* job) { return std::pair(job->attempt, job->ended); }), now);
    const bool is_known_to_be_overtaken = objection == "overtaken" && run_status && run_status->overtaken_by != 0;
    runs.push_back(
        json::object{{"run_id", id},
                     {"repo", jobs.front()->repo},
                     {"lost_jobs", jobs.size()},
                     {"objection", text_or_null(objection)},
                     {"overtaken_by", is_known_to_be_overtaken ? json::value(run_status->overtaken_by) : json::value()},
                     {"in_progress", run_status && !run_status->completed}});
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

}  // namespace

http::Response lost_jobs(const http::Request& request, const Context& context) {
  const auto parameter = [&](const char* name) { return http::form_field(http::query_of(request.url), name); };
  const std::string incident = lower(parameter("incident").value_or(""));
  const std::string stories = lower(parameter("story").value_or(""));
  const bool names_one = !incident.empty() || !stories.empty();
  // An unset variable in a script must not widen it to the whole day.
  if (!names_one && (parameter("incident") || parameter("story")))
    return error_reply(400, "the id of the incident or story is empty");
  const auto since = parse_duration(parameter("since").value_or(names_one ? "3650d" : "1d"));
  if (!since) return error_reply(400, "since must be a duration, such as 1d");
  context.store_history();
  core::LostJobsQuery query(context.monitor, incident, stories, context.now - *since, context.now);
  if (const auto repos = parameter("repo")) query.repos = split(*repos, ',');
  const std::string& web_url = context.monitor.fleet().policy.web_url;
  return from_history(context, [=, query = std::move(query), host = web_url.substr(web_url.find("//") + 2),
                                is_stored = context.health.store_error.empty(),
                                progress = report::Progress(context.monitor.fleet(), context.now,
                                                            context.keep_history)](const core::Archive& archive) {
    const auto lost = find_lost_jobs(query, archive);
    if (!lost) {
      const std::string name = incident.empty() ? "story " + shorten(stories, 40) : "incident " + shorten(incident, 40);
      return error_reply(404, fmt::format("no {} is open or in the history", name));
    }
    json::array gaps = names_one ? json::array() : report::gaps_in(archive.coverage(query.from, query.now), progress);
    const auto whole =
        std::ranges::remove_if(gaps, [](const json::value& gap) { return gap.at("lacks_jobs") == false; });
    gaps.erase(whole.begin(), whole.end());
    json::array jobs;
    for (const JobRecord& job : lost->jobs) jobs.push_back(lost_job_json(job));
    return json_reply(200, {{"jobs", std::move(jobs)},
                            {"runs", runs_json(*lost, query.now)},
                            {"host", host},
                            {"unsettled_jobs", lost->unsettled},
                            {"unjudged_jobs", lost->unjudged},
                            {"truncated", lost->jobs.size() == core::LostJobsQuery::most_jobs},
                            {"gaps", std::move(gaps)},
                            {"stored", is_stored}});
  });
}

}  // namespace runnerwatch::web

#include <boost/json/value_from.hpp>
#include <fmt/format.h>

#include "detect/parts.h"
#include "detect/queue_place.h"
#include "text/finding.h"
#include "text/phrases.h"
#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;
using fleet::Job;

constexpr std::size_t most_holders = 10;
// Each walk looks at every runner. A page ends early after so many looks, so that the loop isn't held up.
constexpr std::size_t most_looks = 50'000;

// By JobStatus, in GitHub's words.
constexpr std::array<std::string_view, 3> statuses{"waiting", "queued", "in_progress"};

std::string_view status_of(const Job& job) {
  return statuses.at(job.held_by_matrix ? 0 : static_cast<std::size_t>(job.status));
}

// A browser's address of a run or a job has more at its end than the API's.
std::string without_extras(std::string search) {
  if (!contains(search, "/actions/runs/")) return search;
  search.resize(std::min({search.size(), search.find_first_of("?#")}));
  const std::size_t attempt = search.find("/attempts/");
  if (attempt == std::string::npos) return search;
  return search.substr(0, attempt) + search.substr(std::min(search.find("/job/", attempt), search.size()));
}

json::array holders_json(const fleet::Fleet& fleet, std::span<const detect::Holder> holders) {
  json::array runs;
  for (const detect::Holder& holder : holders.first(std::min(holders.size(), most_holders))) {
    const std::string& repo = fleet.repo_of(*holder.job).name;
    runs.push_back(json::object{
        {"run_id", holder.job->run},
        {"repo", repo},
        {"workflow", text_or_null(holder.job->workflow)},
        {"url", fmt::format("{}/{}/actions/runs/{}", fleet.policy.web_url, http::encode_path(repo), holder.job->run)},
        {"runners", holder.runners}});
  }
  return runs;
}

void add_wait(json::object& row, const fleet::Overview& overview, const Job& job, detect::QueuePlaces& places) {
  const auto& [cause, holders, rivals, unknown_holders] = places.outlook_of(job);
  row["wait_seconds"] = std::max(overview.now - job.queued_at, Duration{}) / 1s;
  row["queue_wait_seconds"] = overview.fleet.thresholds(job).queue_wait / 1s;
  row["is_usual"] = cause && cause->is_full && cause->severity == detect::Severity::info;
  row["cause"] = cause ? cause->cause : "unknown";
  row["reason"] = cause ? text::in_words(cause->reason) : "its runners haven't been read yet";
  row["evidence"] = json::value_from(text::in_words(cause ? cause->clues : detect::Clues()));
  row["advice"] = text_or_null(cause ? text::advice_on(cause->reason, cause->machines()) : "");
  row["older_jobs"] = places.older_than(job);
  row["older_rivals"] = std::ranges::lower_bound(rivals, job.queued_at) - rivals.begin();
  row["held_by"] = holders_json(overview.fleet, holders);
  row["held_by_runs"] = holders.size();
  row["unknown_holders"] = unknown_holders;
}

json::object unfinished_json(const fleet::Fleet& fleet, const Job& job) {
  json::object row = alert::to_json(detect::ref_to(fleet, job));
  const fleet::Runner* runner = job.started ? fleet.runner_of(job) : nullptr;
  row.insert({{"status", status_of(job)},
              {"workflow", text_or_null(job.workflow)},
              {"attempt", job.attempt},
              {"queued_at", iso_time(job.queued_at)},
              {"scope", job.pool.scope},
              {"pool", job.pool.name},
              {"runs_on", fleet::runs_on(job)},
              {"runner_is_offline", runner != nullptr && runner->offline()},
              {"since", iso_time(job.started.value_or(status_of(job) == "waiting" ? job.created : job.queued_at))},
              {"seen_at", iso_time(job.seen_at)}});
  return row;
}

// They hold the runners whose jobs aren't known.
void look_at_unread_runs(const Context& context) {
  const fleet::Fleet& fleet = context.monitor.fleet();
  for (const auto& [_, run] : fleet.runs) {
    if (!run.completed() && (run.jobs.empty() || fleet::has_queued_job(run)) && !fleet::is_taken_for_hosted(fleet, run))
      context.monitor.inquiries().look_at(run, context.now);
  }
}

// The first of them, for as long as the looks last. Only one that waits calls for an overview.
json::array first_jobs(std::span<const Job* const> found, const Context& context) {
  const fleet::Fleet& fleet = context.monitor.fleet();
  const std::size_t runners = sum_of(fleet.lists, [](const auto& list) { return list.second.runners.size(); });
  std::optional<fleet::Overview> overview;
  std::optional<detect::QueuePlaces> places;
  bool has_looked = false;
  json::array jobs;
  for (const Job* job : found) {
    json::object& row = jobs.emplace_back(unfinished_json(fleet, *job)).as_object();
    if (!fleet::waits_for_runner(fleet.runs.at(job->run), *job, context.now)) continue;
    if (!places) places.emplace(overview.emplace(context.monitor.overview(context.now)));
    add_wait(row, *overview, *job, *places);
    if (row.at("unknown_holders") != 0 && !std::exchange(has_looked, true)) look_at_unread_runs(context);
    if (places->walks() * runners > most_looks) break;
  }
  return jobs;
}

std::vector<const Job*> unfinished_jobs(const Context& context, const TextFilter& wanted, std::string_view status) {
  const fleet::Fleet& fleet = context.monitor.fleet();
  std::vector<const Job*> found;
  for (const auto& [_, run] : fleet.runs) {
    const bool takes_all = wanted.is_in({fleet.repos.at(run.repo).name});
    for (const auto& [id, job] : run.jobs) {
      if (job.hosted || !fleet::is_unfinished(run, job, context.now) || (!status.empty() && status_of(job) != status))
        continue;
      const bool is_queued = job.status == fleet::JobStatus::queued;
      if (takes_all || wanted.is_in({job.name, job.pool.name, job.url, job.workflow,
                                     is_queued ? fleet::runs_on(job) : job.runner_name}))
        found.push_back(&job);
    }
  }
  return found;
}

json::array matching_repos(const fleet::Fleet& fleet, const TextFilter& wanted) {
  constexpr std::size_t most = 20;
  std::vector<std::string_view> names;
  for (const auto& [_, repo] : fleet.repos) {
    if (wanted.is_in({repo.name})) names.push_back(repo.name);
  }
  // The shortest is the nearest.
  std::ranges::stable_sort(names, {}, &std::string_view::size);
  names.resize(std::min(names.size(), most));
  json::array repos(names.begin(), names.end());
  return repos;
}

}  // namespace

http::Response find_jobs(const http::Request& request, const Context& context) {
  const Parameters asked(request);
  const TextFilter wanted(without_extras(asked.text("q")));
  const std::string status = asked.text("status");
  if (!status.empty() && !holds(statuses, status))
    return error_reply(400, "status must be queued, in_progress or waiting");
  std::vector<const Job*> found = unfinished_jobs(context, wanted, status);
  json::object page{
      {"total", found.size()}, {"next", nullptr}, {"repos", matching_repos(context.monitor.fleet(), wanted)}};
  const auto place_of = [](const Job* job) { return std::pair(job->created, job->id); };
  if (const auto last = asked.after()) std::erase_if(found, [&](const Job* job) { return place_of(job) <= *last; });
  std::ranges::sort(found, {}, place_of);

  json::array jobs = first_jobs(std::span(found).first(std::min(found.size(), asked.limit())), context);
  if (jobs.size() < found.size())
    page["next"] =
        fmt::format("{}-{}", found[jobs.size() - 1]->created.time_since_epoch().count(), found[jobs.size() - 1]->id);
  const std::size_t rows = jobs.size();
  page["jobs"] = std::move(jobs);
  return page_reply(std::move(page), rows);
}

}  // namespace runnerwatch::web

#include "replay/recording.h"

#include "base/json_line.h"
#include "base/text.h"
#include "fleet/facts/policy.h"
#include "github/api/decode.h"
#include "github/api/fields.h"

namespace runnerwatch::replay {
namespace {

namespace json = boost::json;
using fleet::JobStatus;
using github::Fields;

// GitHub's own objects name it only in their addresses.
std::string repo_of(const Fields& job) {
  std::string name = job.optional_text("repo");
  for (const char* key : {"run_url", "html_url", "url"}) {
    const std::string url = job.optional_text(key);
    const auto parts = split(url.substr(0, url.rfind("/actions/")), '/');
    if (name.empty() && contains(url, "/actions/") && parts.size() > 2)
      name = parts[parts.size() - 2] + "/" + parts.back();
  }
  const auto parts = split(name, '/');
  if (parts.size() != 2 || parts.front().empty() || parts.back().empty() || fleet::is_enterprise(lower(name)))
    throw BadLine(R"("repo" is not OWNER/NAME, and no "html_url" names its repository)");
  return name;
}

Header header_in(const Fields& fields) {
  Header header{fields.time("recorded_at"), fields.optional_time("watched_from").value_or(never)};
  for (const json::value& item : fields.optional_list("static_runners")) {
    const Fields each(item);
    RecordedRunner runner{each.text("name"), lower(each.text("owner")), fleet::Labels(each.texts("labels"))};
    for (const json::value& span : each.optional_list("offline"))
      runner.offline.push_back({Fields(span).time("from"), Fields(span).optional_time("to").value_or(never)});
    header.static_runners.push_back(std::move(runner));
  }
  return header;
}

json::array labels_in_json(const fleet::Labels& labels) {
  json::array names(labels.names().begin(), labels.names().end());
  return names;
}

json::object header_json(const Header& header) {
  json::array runners;
  for (const RecordedRunner& runner : header.static_runners) {
    json::array offline;
    for (const TimeSpan& span : runner.offline)
      offline.push_back(json::object{{"from", iso_time(span.from)}, {"to", time_or_null(span.to)}});
    runners.push_back(json::object{{"name", runner.name},
                                   {"owner", runner.owner},
                                   {"labels", labels_in_json(runner.labels)},
                                   {"offline", std::move(offline)}});
  }
  return {{"recorded_at", iso_time(header.recorded_at)},
          {"watched_from", time_or_null(header.watched_from)},
          {"static_runners", std::move(runners)}};
}

RecordedJob job_in(const Fields& fields) {
  if (!fields.optional_list("jobs").empty())
    throw BadLine("it is a whole page of jobs; write one job on each line, as gh api --jq '.jobs[]' does");
  RecordedJob job{github::read_job(fields),         repo_of(fields),
                  fields.optional_text("head_sha"), fields.optional_text("head_branch"),
                  fields.optional_text("cause"),    fleet::proposes_a_change(fields.optional_text("event"))};
  job.run = fields.number("run_id");
  if (job.status == JobStatus::completed) job.completed = fields.time("completed_at");
  if (job.status != JobStatus::completed) job.completed.reset();
  // No self-hosted runner is older, and a wrong time would have years played.
  constexpr std::chrono::sys_days first_day{std::chrono::year(2019) / 1 / 1};
  if (job.created < first_day) throw BadLine(R"("created_at" is before GitHub Actions began)");
  if (job.started.value_or(never) < first_day) throw BadLine(R"("started_at" is before GitHub Actions began)");
  if (job.runner_group.empty() && job.runner_name.starts_with("GitHub Actions ")) job.runner_group = "GitHub Actions";
  return job;
}

}  // namespace

void Recording::add_line(std::string_view line) try {
  if (line == "{" || line == "[")
    throw BadLine("its JSON is spread over several lines; write one job on each line, as jq -c does");
  const json::value document = parse_bounded(line);
  const Fields fields(document);
  RecordedJob job = job_in(fields);
  if (const auto found = fields.optional_object("recording")) {
    Header next = header_in(*found);
    if (!header || next.recorded_at > header->recorded_at) header = std::move(next);
  }
  const bool is_a_copy = job.started.value_or(job.completed.value_or(never)) < job.created;
  const bool had_no_wait =
      !job.started && (job.conclusion == "skipped" || job.conclusion == "success" || job.conclusion == "neutral");
  const auto known = places_.find(job.id);
  if (known != places_.end()) {
    if (job.status >= jobs[known->second].status) jobs[known->second] = std::move(job);
  } else if (!is_a_copy && !had_no_wait) {
    places_[job.id] = jobs.size();
    jobs.push_back(std::move(job));
  }
} catch (const github::DecodeError& error) {
  throw BadLine(error.what());
}

std::string line_of(const RecordedJob& job, const Header* header) {
  constexpr std::array statuses{"waiting", "queued", "in_progress", "completed"};
  json::object line{{"id", job.id},
                    {"run_id", job.run},
                    {"run_attempt", job.attempt},
                    {"repo", job.repo},
                    {"workflow_name", job.workflow},
                    {"name", job.name},
                    {"head_sha", text_or_null(job.commit)},
                    {"html_url", text_or_null(job.url)},
                    {"labels", labels_in_json(job.labels)},
                    {"status", statuses.at(static_cast<std::size_t>(job.status))},
                    {"conclusion", text_or_null(job.conclusion)},
                    {"created_at", iso_time(job.created)},
                    {"started_at", iso_time(job.started.value_or(job.created))},
                    {"completed_at", time_or_null(job.completed)},
                    {"runner_name", text_or_null(job.runner_name)}};
  if (!job.cause.empty()) line["cause"] = job.cause;
  if (header) line["recording"] = header_json(*header);
  return json_line(line);
}

}  // namespace runnerwatch::replay

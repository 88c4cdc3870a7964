#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/recorder.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

template <typename Take>
void each_row_of(const config::Config& config, const std::string& path, std::string_view list, Take take) {
  Progress progress;
  std::size_t rows = 0;
  const auto get = [&](const std::string& page) {
    progress.show(fmt::format("Asking the daemon: {} read", rows));
    return ask_daemon(config, "GET", page);
  };
  each_paged_row(get, path, list, [&](const json::value& row) {
    take(row);
    ++rows;
  });
  progress.clear();
}

// From a row of the history, or of the unfinished jobs.
replay::RecordedJob job_in_row(const json::value& row) {
  const std::string runs_on = text_at(row, "runs_on");
  return {{.id = number_at(row, "id"),
           .run = number_at(row, "run_id") == 0 ? number_at(row, "id") : number_at(row, "run_id"),
           .attempt = std::max(static_cast<int>(number_at(row, "attempt")), 1),
           .workflow = text_at(row, "workflow"),
           .name = text_at(row, "name"),
           .url = text_at(row, "url"),
           .labels = runs_on == fleet::name_of_queue({}) ? fleet::Labels() : fleet::Labels::parse(runs_on),
           .runner_name = text_at(row, "runner")},
          text_at(row, "repo")};
}

void add_jobs(Recorded& past, const config::Config& config, Duration span) {
  each_row_of(config, "/api/v1/jobs?q=", "jobs", [&](const json::value& row) {
    if (row.at("status") == "waiting") return;
    replay::RecordedJob& job = past.jobs.emplace_back(job_in_row(row));
    job.status = row.at("status") == "queued" ? fleet::JobStatus::queued : fleet::JobStatus::running;
    job.created = time_at(row, "queued_at");
    if (job.status == fleet::JobStatus::running) job.started = time_at(row, "since");
  });
  each_row_of(config, fmt::format("/api/v1/history/jobs?since={}ms", span.count()), "rows",
              [&](const json::value& row) {
                replay::RecordedJob& job = past.jobs.emplace_back(job_in_row(row));
                job.status = fleet::JobStatus::completed;
                job.conclusion = text_at(row, "conclusion");
                job.commit = text_at(row, "sha");
                job.cause = text_at(row, "cause");
                job.created = time_at(row, "queued_ms");
                job.completed = time_at(row, "ended_ms");
                if (row.at("started_ms").is_null()) return;
                job.started = std::max(time_at(row, "started_ms"), job.created);
                // The first release didn't keep it.
                if (job.runner_name.empty()) job.runner_name = fmt::format("unknown-{}", job.id);
              });
}

void add_runners(Recorded& past, const config::Config& config, Duration span) {
  std::map<fleet::ScopedName, replay::RecordedRunner> runners;
  each_row_of(config, "/api/v1/runners?q=", "runners", [&](const json::value& row) {
    if (row.at("ephemeral") == true) return;
    const fleet::ScopedName key{fleet::owner_of(text_at(row, "scope")), text_at(row, "name")};
    runners[key] = {key.name, key.scope, fleet::Labels(texts_at(row, "labels"))};
    if (row.at("state") == "offline") runners[key].offline.push_back({time_at(row, "since")});
  });
  const std::string losses = fmt::format("/api/v1/history/incidents?kind=heartbeat_lost&since={}ms", span.count());
  each_row_of(config, losses, "rows", [&](const json::value& row) {
    // The others are about jobs that were lost, which have their causes.
    if (row.at("resolution") != "recovered") return;
    const json::object whole = ask_daemon(config, "GET", "/api/v1/incidents/" + text_at(row, "id"));
    for (const std::string& name : texts_at(whole, "runners")) {
      if (replay::RecordedRunner* runner = find_in(runners, {fleet::owner_of(text_at(row, "scope")), name}))
        runner->offline.push_back({time_at(row, "since_ms"), time_at(row, "ended_ms")});
    }
  });
  for (auto& [_, runner] : runners) past.header.static_runners.push_back(std::move(runner));
}

}  // namespace

Recorded record_from_daemon(const config::Config& config, Duration span) {
  const json::object report = ask_daemon(config, "GET", fmt::format("/api/v1/report?brief=1&since={}ms", span.count()));
  Recorded past{.header = {time_at(report, "to"), time_at(report, "from")}};
  for (const json::value& gap : report.at("gaps").as_array()) {
    past.header.watched_from = std::max(past.header.watched_from, time_at(gap, "to"));
    if (gap.at("lacks_jobs") == true) {
      past.lacks.push_back(fmt::format("The daemon {} jobs from {} to {}.",
                                       gap.at("being_filled") == true ? "is still filling in the" : "may lack",
                                       time_cell(gap, "from"), time_cell(gap, "to")));
    }
  }
  add_jobs(past, config, span);
  add_runners(past, config, span);
  return past;
}

}  // namespace runnerwatch::cli

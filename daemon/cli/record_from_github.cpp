#include <fmt/format.h>

#include "cli/read_once.h"
#include "cli/recorder.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {
namespace {

replay::RecordedJob recorded(const fleet::JobRecord& job) {
  return {{.id = job.id,
           .run = job.run,
           .attempt = job.attempt,
           .workflow = job.workflow,
           .name = job.name,
           .url = job.url,
           .status = fleet::JobStatus::completed,
           .conclusion = job.conclusion,
           .labels = job.runs_on == fleet::name_of_queue({}) ? fleet::Labels() : fleet::Labels::parse(job.runs_on),
           .created = job.queued,
           .started = job.started,
           .completed = job.ended,
           .runner_name = job.runner},
          job.repo,
          job.commit,
          "",
          job.cause.value_or("")};
}

void add_current_state(Recorded& past, const fleet::Overview& overview) {
  const fleet::Fleet& fleet = overview.fleet;
  for (const auto& [_, run] : fleet.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (fleet::waits_for_runner(run, job, overview.now) || fleet::runs_on_own_runner(run, job, overview.now))
        past.jobs.push_back({job, fleet.repos.at(run.repo).name, run.commit});
    }
  }
  for (const auto& [name, pool] : overview.pools) {
    for (const fleet::RunnerView& view : pool.runners) {
      const fleet::Runner& runner = *view.runner;
      const auto ran_it = [&](const replay::RecordedJob& job) { return job.runner_name == runner.name; };
      // One reading can't tell an autoscaler's machine, which has had one job at most and isn't idle after it.
      if (runner.ephemeral || (runner.busy && std::ranges::count_if(past.jobs, ran_it) < 2)) continue;
      replay::RecordedRunner& known = past.header.static_runners.emplace_back(
          replay::RecordedRunner{runner.name, fleet::owner_of(name.scope), runner.labels});
      if (!runner.offline()) continue;
      Time since = long_ago;
      for (const replay::RecordedJob& job : past.jobs)
        since = std::max(since, ran_it(job) ? job.completed.value_or(*job.started) : since);
      known.offline.push_back({since});
    }
  }
}

void note_what_was_not_read(Recorded& past, const fleet::Overview& overview) {
  for (const fleet::SourceView& source : overview.visibility.sources()) {
    if (!source.essential()) continue;
    if (const auto& failure = source.health.failure) {
      const std::string problem = fmt::format("can't read the {} of {}: {}. {}", name_of(source.kind), source.scope,
                                              failure->message, failure->remedy);
      if (source.kind == fleet::Source::jobs) throw Refusal(could_not_see, problem);
      past.lacks.push_back("It " + problem);
    }
    for (const fleet::Unread& part : source.unread)
      past.lacks.push_back(
          fmt::format("It can't read the {} of {}: {}.", name_of(source.kind), part.name, part.failure.message));
  }
  for (const auto& [scope, filling] : fleet::fillings(overview.fleet)) {
    if (filling.unread_runs > 0)
      past.lacks.push_back(fmt::format("In {}, {} couldn't be read.", scope, count_of(filling.unread_runs, "run")));
    if (filling.goes_on)
      past.lacks.push_back(fmt::format(
          "In {}, GitHub's rate limit left out jobs from before {}. A running daemon fills them in by and by.", scope,
          readable_time(std::min(filling.from, overview.now))));
  }
}

}  // namespace

Recorded record_from_github(config::Config config, Duration span) {
  config.monitor.policy.fill_history = span;
  Recorded past;
  const auto take_jobs = [&](core::Monitor& monitor) {
    for (const fleet::JobRecord& job : std::exchange(monitor.history(), {}).jobs) {
      if (!job.only_revises_cause) past.jobs.push_back(recorded(job));
    }
  };
  const auto finish = [&](core::Monitor& monitor, Time now) {
    take_jobs(monitor);
    past.header.recorded_at = now;
    const fleet::Overview overview = monitor.overview(now);
    note_what_was_not_read(past, overview);
    add_current_state(past, overview);
    std::erase_if(past.jobs,
                  [&](const replay::RecordedJob& job) { return job.completed.value_or(never) < now - span; });
    return 0;
  };
  read_once(std::move(config), github::the_past_once(), finish, take_jobs);
  return past;
}

}  // namespace runnerwatch::cli

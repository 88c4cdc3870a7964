#include "github/schedule/run_reader.h"

#include <fmt/format.h>

#include "fleet/blame/verdict.h"

namespace runnerwatch::github {
namespace {

Query query_of_log(const std::string& job_path, const judge::FailedStep& step) {
  return {.path = job_path + "/logs",
          .enough_of_log = [step](std::string_view tail) { return judge::end_of_step(tail, step).is_reached; },
          .is_kept = false,
          .step_log = step.position < 0 ? "" : fmt::format("{}/steps/{}/logs", job_path, step.position)};
}

}  // namespace

Query query_of_run(const Read& read, const std::string& repo, const fleet::Run& run, bool of_every_attempt) {
  const std::string home = owner_path(repo);
  const std::string_view filter = of_every_attempt && run.attempt > 1 ? "?filter=all" : "";
  switch (read.endpoint) {
    case Endpoint::run: return {fmt::format("{}/actions/runs/{}", home, read.id)};
    case Endpoint::job: return {fmt::format("{}/actions/jobs/{}", home, read.item)};
    case Endpoint::jobs: return {fmt::format("{}/actions/runs/{}/jobs{}", home, read.id, filter)};
    case Endpoint::annotations:
      return {.path = fmt::format("{}/check-runs/{}/annotations", home, run.jobs.at(read.item).check_run),
              .enough = [pages = 0](const Items&) mutable { return ++pages == 10; },
              .is_kept = false};
    default:
      return query_of_log(fmt::format("{}/actions/jobs/{}", home, read.item), run.jobs.at(read.item).failed_step);
  }
}

std::vector<Read> reads_of_failures(const fleet::Run& run) {
  std::vector<Read> reads;
  for (const auto& [id, job] : run.jobs) {
    if (job.awaits_diagnosis) reads.push_back({Endpoint::annotations, run.id, id});
  }
  for (const auto& [id, clues] : run.clues) {
    if (clues.log.state == judge::Reading::State::chosen) reads.push_back({Endpoint::log_end, run.id, id});
  }
  return reads;
}

judge::Clues clues_after(const Read& read, const Listing* listing, const fleet::Run& run, const fleet::Policy& policy) {
  const fleet::Job& job = run.jobs.at(read.item);
  if (read.endpoint == Endpoint::annotations)
    return fleet::clues_in(listing ? &listing->as<judge::Annotation>() : nullptr, job, policy);
  judge::Clues clues = run.clues.at(job.id);
  const auto end = listing ? judge::end_of_step(listing->as<std::string>().front(), job.failed_step) : judge::LogEnd{};
  clues.log = judge::read_log(end, job.failed_step, policy.causes);
  return clues;
}

judge::Clues& take_clues(fleet::Run& run, const Read& read, const Listing* listing, const fleet::Policy& policy) {
  judge::Clues clues = clues_after(read, listing, run, policy);
  run.jobs.at(read.item).awaits_diagnosis = false;
  return run.clues[read.item] = std::move(clues);
}

std::optional<fleet::VersionWarning> version_warning_in(const Read& read, const Listing* listing) {
  if (!listing || read.endpoint != Endpoint::annotations) return std::nullopt;
  for (const judge::Annotation& annotation : listing->as<judge::Annotation>()) {
    // Tools in a job print versions too, so both halves of the warning must be there.
    const std::string text = lower(annotation.message);
    const auto running = fleet::version_after(text, "runner version ");
    const auto latest = fleet::version_after(text, "latest version ");
    if (running && latest) return fleet::VersionWarning{*running, *latest};
  }
  return std::nullopt;
}

fleet::Job job_from(const fleet::JobReport& report, fleet::Id repo) {
  fleet::Job job{report};
  job.queued_at = job.created;
  job.seen_at = job.completed.value_or(job.created);
  job.kind = fleet::kind_of(repo, job);
  return job;
}

}  // namespace runnerwatch::github

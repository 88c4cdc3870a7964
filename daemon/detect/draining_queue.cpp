#include "detect/wait.h"

namespace runnerwatch::detect {
namespace {

// A queue that gets no shorter is only full. While it holds jobs from before the repair, it has this many times
// `queue_wait` to show otherwise, since the jobs ahead may be long.
constexpr int patience_with_a_backlog = 6;

bool was_a_fault(const Finding& last) {
  if (last.cause != "all_busy") return last.cause != "unknown";
  return !last.is_a_full_queue() && last.caused_by && last.caused_by->kind == "runner_stuck";
}

// The outage was over before any job was overdue.
bool waited_out_an_outage(const fleet::Job& job, const QueueCause& now) {
  return !now.runners.empty() && std::ranges::all_of(now.runners, [&](const fleet::RunnerView* view) {
    return view->runner->presence.back_from_loss_at > job.queued_at;
  });
}

// A backlog can be worked off faster than it is read. The runners are then idle or gone, and the jobs only seem to
// wait.
bool has_relapsed(const fleet::Fleet& fleet, const Finding& finding, const fleet::Job& witness, const Draining& drain) {
  const auto* history = find_in(fleet.queues, {finding.key.scope, finding.runs_on()});
  Time last_progress = drain.shortest_at;
  if (const auto* start = history ? find_in(history->starts, "") : nullptr)
    last_progress = std::max(last_progress, start->at);
  return witness.seen_at > last_progress + fleet.thresholds(witness).queue_wait / 2;
}

std::optional<Draining> draining_of(const Finding& finding, const fleet::Overview& overview, const fleet::Job& witness,
                                    const QueueCause& now, const Finding* last) {
  const std::size_t length = finding.extent();
  if (!last || !last->is_a_draining_queue()) {
    const bool was_mended = last ? was_a_fault(*last) : waited_out_an_outage(witness, now);
    return now.is_full && was_mended ? std::optional(Draining{overview.now, length, overview.now}) : std::nullopt;
  }
  Draining drain = *last->as<Starvation>()->drain;
  if (now.cause == "all_offline" || now.cause == "all_drained" ||
      (now.cause != "all_busy" && has_relapsed(overview.fleet, finding, witness, drain)))
    return std::nullopt;
  if (length < drain.shortest) drain = {drain.since, length, overview.now};
  const int patience = finding.since < drain.since ? patience_with_a_backlog : 1;
  if (overview.now > drain.shortest_at + patience * overview.fleet.thresholds(witness).queue_wait) return std::nullopt;
  return drain;
}

}  // namespace

bool mark_as_draining(Finding& finding, const fleet::Overview& overview, const fleet::Job& witness,
                      const QueueCause& now, const Finding* last) {
  auto& drain = std::get<Starvation>(finding.details).drain;
  drain = draining_of(finding, overview, witness, now, last);
  if (!drain) return false;
  drain->lacks_runners = now.cause == "all_busy" && !now.unavailable.empty();
  finding.severity = Severity::warning;
  std::get<Starvation>(finding.details).is_full = false;
  finding.cause = last ? last->cause : "all_offline";
  finding.caused_by = last ? last->caused_by
                           : Key{"heartbeat_lost", now.runners.front()->list->scope, now.runners.front()->runner->pool};
  if (now.cause != "all_busy") finding.clues = {{Clue::Kind::starts_outrun_reads}};
  return true;
}

}  // namespace runnerwatch::detect

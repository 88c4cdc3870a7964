#include "core/journal.h"

#include <spdlog/spdlog.h>

namespace runnerwatch::core {

void Journal::note(const fleet::Overview& overview, const alert::IncidentBook::Changes& changes) {
  std::set<std::string_view> failing;
  for (const fleet::SourceView& source : overview.visibility.sources()) {
    note_source(source, overview.fleet.policy.interval, overview.now);
    if (source.essential() && source.health.failure) failing.insert(source.scope);
  }
  if (!ready_ && overview.visibility.is_ready()) note_first_reading(overview);
  for (const fleet::Delay& delay : overview.visibility.delays()) {
    // While reads fail, faults are found neither late nor on time.
    if (!failing.contains(delay.scope)) note_delay(delay, overview);
  }
  for (const auto& [name, scope] : overview.fleet.scopes) note_webhooks(name, scope.webhooks);
  for (const alert::Incident* incident : changes.opened) {
    const alert::WordedFinding& finding = incident->finding;
    spdlog::log(finding.severity == detect::Severity::info ? spdlog::level::info : spdlog::level::warn,
                "incident {} opened: {} {} in {}: {}", incident->id, name_of(finding.severity), finding.key.kind,
                finding.key.scope, finding.summary);
  }
  for (const alert::Incident& incident : changes.resolved) {
    spdlog::info("incident {} ended as {}: {}", incident.id, name_of(incident.ending->resolution),
                 incident.ending->outcome);
  }
  for (const alert::Silence& silence : changes.outgrown)
    spdlog::warn("silence {} has ended, because {} has become worse", silence.id,
                 silence.incident.empty() ? "story " + silence.story : "incident " + silence.incident);
}

void Journal::note_source(const fleet::SourceView& source, Duration interval, Time now) {
  Logged& logged = logged_[{source.scope, source.kind}];
  const std::string_view what = name_of(source.kind);
  const auto& failure = source.health.failure;
  if (failure && logged.trouble != failure->trouble) {
    spdlog::log(source.essential() ? spdlog::level::err : spdlog::level::warn, "can't read the {} of {}: {}. {}", what,
                source.scope, failure->message, failure->remedy);
  } else if (!failure && logged.trouble) {
    spdlog::info("reading the {} of {} again", what, source.scope);
  }
  logged.trouble = failure ? std::optional(failure->trouble) : std::nullopt;
  if (failure) logged.last_failed_at = now;

  std::set<std::string> unread;
  for (const fleet::Unread& part : source.unread) {
    // A passing error isn't worth a line, and in an outage the source's own line says it all.
    const Duration alone_for = now - std::max(part.since, logged.last_failed_at);
    const bool failed_alone = part.tried_at > logged.last_failed_at;
    const bool lasting =
        part.failure.trouble == fleet::Trouble::forbidden || (failed_alone && alone_for > 4 * interval);
    if (!logged.unread.contains(part.name) && (failure || !lasting)) continue;
    if (!logged.unread.contains(part.name)) {
      spdlog::warn("skipping the {} of {} for now: {}. {}", what, part.name, part.failure.message, part.failure.remedy);
    }
    unread.insert(part.name);
  }
  logged.unread = std::move(unread);
}

// When it is first missed by much, when that has doubled, and when it has been kept again for a while.
void Journal::note_delay(const fleet::Delay& delay, const fleet::Overview& overview) {
  const Duration interval = overview.fleet.policy.interval;
  // A first reading is always late.
  if (!ready_ && overview.now < overview.fleet.started + 20 * interval) return;
  Late& logged = late_[{delay.scope, delay.fault}];
  if (delay.late_by > interval) logged.last_at = overview.now;
  std::string fault(delay.fault);
  std::ranges::replace(fault, '_', ' ');
  if (delay.late_by > std::max(2 * interval, 2 * logged.by)) {
    logged.by = delay.late_by;
    spdlog::warn(
        "in {}, each {} is now found up to {} later than the promised {}: reads are held back by the rate limit or by "
        "slow replies",
        delay.scope, fault, describe(delay.achieved() - delay.promised), describe(delay.promised));
  } else if (logged.by > 0s && overview.now - logged.last_at > 10 * interval) {
    logged.by = {};
    spdlog::info("in {}, each {} is found within {} again", delay.scope, fault, describe(delay.promised));
  }
}

void Journal::note_webhooks(const std::string& scope, const fleet::Webhooks& webhooks) {
  if (!webhooks.have_stopped()) {
    if (without_webhooks_.erase(scope) > 0) spdlog::info("webhooks of {} are coming again", scope);
  } else if (without_webhooks_.insert(scope).second) {
    spdlog::warn(
        "jobs in {} have changed with no webhook since {}, so reading takes over; see the webhook's recent deliveries "
        "on GitHub",
        scope, readable_time(webhooks.last));
  }
}

void Journal::note_first_reading(const fleet::Overview& overview) {
  ready_ = true;
  const std::size_t runners = sum_of(overview.pools, [](const auto& pool) { return pool.second.runners.size(); });
  const std::size_t queued = sum_of(overview.queues, [](const auto& queue) { return queue.second.length; });
  spdlog::info("first reading done: {} in {}, {}, {}", count_of(runners, "runner"),
               count_of(overview.pools.size(), "pool"),
               count_of(overview.fleet.repos.size(), "repository", "repositories"), count_of(queued, "queued job"));
}

}  // namespace runnerwatch::core

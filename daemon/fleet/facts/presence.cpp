#include "fleet/facts/runner.h"

namespace runnerwatch::fleet {
namespace {

void note_return(Runner& runner, const Thresholds& thresholds, Duration flapping_window, Time at) {
  Presence& presence = runner.presence;
  auto& [dropped_at, drops] = runner.flapping;
  const bool was_lost = presence.offline_since != never &&
                        std::max(presence.offline_for, presence.away_before_work) >= thresholds.offline_after_in_job();
  // A longer drop had an incident of its own.
  if (dropped_at != never && presence.offline_for < thresholds.offline_after) drops.push_back(dropped_at);
  std::erase_if(drops, [&](Time drop) { return drop < at - flapping_window; });
  dropped_at = never;
  presence = {.ever_online = true,
              .returned_at = presence.offline_since == never ? presence.returned_at : at,
              .back_from_loss_at = was_lost ? at : presence.back_from_loss_at};
}

void note_offline(Runner& runner, const RunnerReport& before, const PoolRule* rule, Duration vouched, Time at) {
  Presence& presence = runner.presence;
  if (presence.offline_since == never) {
    presence.offline_since = at;
    // Around a job, a drop is a wrong flag or a planned reboot.
    if (before.online && !before.busy && !runner.busy && before.id == runner.id) runner.flapping.dropped_at = at;
  } else {
    presence.offline_for += std::clamp(at - presence.offline_since, Duration{}, vouched);
    if (runner.busy && !before.busy) note_work(runner, at);
  }
  // Off hours excuse a runner that leaves in them with no job, but not one that was already lost.
  const bool already_lost =
      rule && !presence.off_duty && presence.offline_for > 0s && presence.offline_for >= rule->detect.offline_after;
  presence.off_duty = rule && !runner.busy && !already_lost && rule->is_off(at);
  if (!presence.off_duty) return;
  presence.offline_since = at;
  presence.offline_for = {};
  runner.flapping.dropped_at = never;
}

}  // namespace

void note_status(const Policy& policy, const ScopedName& pool, Runner& runner, const RunnerReport& before,
                 Duration vouched, Time at) {
  if (runner.online) note_return(runner, policy.thresholds(pool), policy.tuning.flapping_window, at);
  if (runner.offline()) note_offline(runner, before, policy.rule_of(pool), vouched, at);
}

void note_work(Runner& runner, Time worked_at) {
  if (worked_at <= runner.work.last_work) return;
  runner.work.last_work = worked_at;
  if (worked_at > runner.first_seen) runner.presence.ever_online = true;
  if (worked_at > runner.work.idle_since) runner.work.idle_since = never;
  if (worked_at > runner.presence.offline_since) {
    if (!runner.busy)
      runner.presence.away_before_work = std::max(runner.presence.away_before_work, runner.presence.offline_for);
    runner.presence.offline_since = worked_at;
    runner.presence.offline_for = std::clamp(runner.seen_at - worked_at, Duration{}, runner.presence.offline_for);
    runner.flapping.dropped_at = never;
  }
}

}  // namespace runnerwatch::fleet

#include "core/monitor.h"

#include "fleet/observe.h"

namespace runnerwatch::core {

Monitor::Monitor(const Options& options, Time now, std::uint64_t seed)
    : fleet_(options.policy, now), poller_(options.github, fleet_), book_(options.timing.resolve_after, seed) {
  for (const notify::ReceiverOptions& receiver : options.receivers) {
    const auto log = [name = receiver.name](const alert::Delivery& delivery, const notify::Verdict& verdict) {
      log_attempt(name, delivery, verdict);
    };
    audiences_.push_back({{options.timing, receiver.route, receiver.name}, {receiver, log}});
  }
}

Monitor::Calls Monitor::advance(Time now) {
  Calls calls{poller_.advance(now)};
  if (fleet_.policy.single_reading) {
    finished_ = poller_.exhausted(now);
    if (finished_) evaluate(now);
  } else if (now >= evaluate_at_) {
    evaluate(now);
  }
  for (Audience& audience : audiences_) {
    if (auto call = audience.outbox.advance(now)) calls.receivers.push_back(std::move(*call));
  }
  return calls;
}

Time Monitor::next_wake(Time now) const {
  Time wake = std::min(poller_.next_wake(now), fleet_.policy.single_reading ? never : evaluate_at_);
  for (const Audience& audience : audiences_) wake = std::min(wake, audience.outbox.next_wake());
  return std::max(wake, now);
}

void Monitor::evaluate(Time now) {
  fleet::tidy(fleet_, now);
  const fleet::Survey seen = survey(now);
  metrics_.update(seen, std::exchange(fleet_.events, {}));
  const auto changes = book_.update(seen);
  journal_.note(seen, changes);
  ready_ = ready_ || fleet::is_ready(seen.sources);

  // More often at a start, when someone is likely to be waiting for the first answer.
  const Duration interval = fleet_.policy.interval;
  const bool starting = !ready_ && now < fleet_.started + interval;
  evaluate_at_ = now + std::min<Duration>(interval / 6, starting ? 250ms : 5s);
  const auto open = book_.open();
  for (Audience& audience : audiences_) {
    for (alert::Delivery& delivery : audience.announcer.announce(open, changes.resolved, now)) {
      audience.outbox.push(std::move(delivery));
    }
    evaluate_at_ = std::min(evaluate_at_, audience.announcer.next_first_message(open, now));
  }
}

}  // namespace runnerwatch::core

#include "machines/watcher.h"

namespace runnerwatch::machines {
namespace {

constexpr int most_intervals_between_rounds = 4;
// Over more, a round's steps would be too coarse to tell one time from another.
constexpr Duration widest_spread_of_losses = 30min;
constexpr std::size_t most_remembered = 5000;

void forget_the_oldest(fleet::HostEvidences& evidence) {
  if (evidence.size() <= most_remembered) return;
  auto ends = list_of(evidence, [](const auto& each) { return each.second.window.to; });
  std::ranges::nth_element(ends, ends.begin() + most_remembered, std::greater{});
  std::erase_if(evidence, [&](const auto& entry) { return entry.second.window.to < ends[most_remembered]; });
}

}  // namespace

Duration time_to_learn(const fleet::Policy& policy) { return std::max<Duration>(30 * policy.interval, 5min); }

void Watcher::plan(const Options& options, const Losses& lost, Time now) {
  if (options != options_ || fleet_.prometheus.is_configured == options.url.empty()) {
    options_ = options;
    observer_.take_prometheus({.is_configured = !options.url.empty()});
    asking_.clear();
    round_.reset();
    counted_at_ = long_ago;
  }
  if (options.url.empty()) return;
  follow(lost);
  if (!round_) begin_round(now);
}

void Watcher::follow(const Losses& lost) {
  std::erase_if(asking_, [&](const auto& entry) { return !lost.contains(entry.first); });
  for (const auto& [runner, window] : lost) {
    const Asking* known = find_in(asking_, runner);
    // A runner's first window is its narrowest: its job ends long after it has gone offline.
    if (!known || !known->window.overlaps(window)) asking_[runner] = {window};
  }
}

// The latest losses that are due, with those of about their time that will be.
void Watcher::begin_round(Time now) {
  const Duration interval = fleet_.policy.interval;
  Time latest = long_ago;
  for (const auto& [_, asking] : asking_) {
    if (asking.due <= now) latest = std::max(latest, asking.window.to);
  }
  Losses losses;
  for (const bool is_due : {true, false}) {
    for (const auto& [runner, asking] : asking_) {
      const bool fits = asking.window.to <= latest && asking.window.to >= latest - widest_spread_of_losses;
      if (fits && asking.due != never && (asking.due <= now) == is_due && losses.size() < Round::most_runners)
        losses[runner] = asking.window;
    }
  }
  const bool has_runners =
      std::ranges::any_of(fleet_.lists, [](const auto& list) { return list.second.health.tried(); });
  if (!losses.empty() && now - round_began_ >= interval / 2) {
    round_began_ = now;
    round_ = std::make_shared<Round>(options_, std::move(losses), std::min(now, latest + time_to_learn(fleet_.policy)));
  } else if (losses.empty() && has_runners && now - counted_at_ >= most_intervals_between_rounds * interval) {
    counted_at_ = now;
    round_ = std::make_shared<Round>(round_for_coverage(options_, fleet_, now));
  }
}

std::vector<http::Call> Watcher::advance() {
  if (!round_ || in_flight_) return {};
  in_flight_ = true;
  const auto take = [this, round = round_](const http::Result& result, Time now) {
    in_flight_ = false;
    if (round != round_) return;
    round->take(result);
    if (!round->is_done()) return;
    finish(*round, now);
    round_.reset();
  };
  return {{round_->request(), take}};
}

void Watcher::finish(const Round& round, Time now) {
  fleet::Prometheus prometheus = fleet_.prometheus;
  const auto& failure = round.failure();
  failure ? prometheus.health.fail(*failure, now) : prometheus.health.succeed(now);
  if (!failure && round.losses().empty()) prometheus.coverage = coverage_in(round.directory(), fleet_);
  observer_.take_prometheus(std::move(prometheus));
  if (round.losses().empty()) return;
  fleet::HostEvidences evidence = fleet_.host_evidence;
  const Duration interval = fleet_.policy.interval;
  for (const auto& [runner, window] : round.losses()) {
    if (Asking* asking = find_in(asking_, runner); asking && asking->window.overlaps(window)) {
      const bool is_settled = !failure && round_began_ >= window.to + time_to_learn(fleet_.policy);
      asking->due =
          is_settled ? never : now + back_off(interval, ++asking->rounds, most_intervals_between_rounds * interval);
    }
    const fleet::HostEvidence* found = find_in(round.evidence(), runner);
    const Location* location = find_in(round.directory(), runner);
    // Where it can still see the machine, what it no longer shows was wrong. Else it may just have lost its data.
    if (!found && !failure && !location->machines.empty()) evidence.erase(runner);
    if (found) evidence[runner] = *found;
  }
  forget_the_oldest(evidence);
  observer_.take_host_evidence(std::move(evidence));
}

}  // namespace runnerwatch::machines

#include "actions/perform/actor.h"

namespace runnerwatch::actions {
namespace {

bool is_allowed(Kind kind, const Options& options) {
  // What was drained can be returned after `drain` has been taken out.
  const std::array allowed{options.rerun.has_value(), options.comment.has_value(), options.drain.has_value(),
                           options.credential.given(), options.prune.has_value()};
  return allowed.at(static_cast<std::size_t>(kind));
}

}  // namespace

Actor::Actor(Memory memory, fleet::Observer& observer) : memory_(std::move(memory)), observer_(observer) {
  for (const auto& [_, action] : memory_.ledger.actions) {
    if (action.tries > 0) writer_.count_write(std::min(action.at, observer.fleet().started));
  }
}

void Actor::configure(const Options& options, const std::string& api_url) {
  options_ = options;
  writer_.configure(api_url, options.credential, observer_.fleet().policy.interval);
  next_turn_ = long_ago;
}

void Actor::start_over() {
  memory_.lost_runs.clear();
  memory_.pulls.clear();
  memory_.removals.clear();
  for (auto& [_, action] : memory_.ledger.actions) {
    if (!action.is_over) memory_.ledger.finish(action, Outcome::unknown, "GitHub is now read at another address.");
  }
  task_.reset();
  writer_.forget_request();
}

void Actor::review(const fleet::Overview& overview, const alert::Incidents& incidents, const alert::Timing& timing) {
  if (overview.now < reviewed_at_ + overview.fleet.policy.interval / 2) return;
  reviewed_at_ = overview.now;
  const Scene scene{overview, incidents, options_, timing, memory_, observer_};
  is_in_doubt_ = !scene.reason_to_wait().empty();
  review_drains(scene);
  review_reruns(scene);
  review_comments(scene);
  next_turn_ = long_ago;
}

std::vector<const Action*> Actor::take(const Request& request, const fleet::Overview& overview,
                                       const alert::Incidents& incidents) {
  next_turn_ = long_ago;
  const alert::Timing unused;
  return take_request({overview, incidents, options_, unused, memory_, observer_}, request);
}

void Actor::begin(Action& action, Time now) {
  if (!is_allowed(action.kind, options_))
    return memory_.ledger.finish(action, action.tries > 0 ? Outcome::unknown : Outcome::refused,
                                 "The configuration's actions no longer allow it.");
  if (!options_.reads_first)
    return memory_.ledger.finish(action, Outcome::dry_run, "It would have been done, had a fresh read agreed.");
  constexpr std::array tasks{rerun_task, comment_task, drain_task, undrain_task, prune_task};
  task_ = tasks.at(static_cast<std::size_t>(action.kind))({writer_, memory_, observer_, options_, now}, action);
  task_->begin();
}

void Actor::begin_next(Time now) {
  next_turn_ = never;
  std::set<std::string_view> put_off;  // A return must not overtake its drain.
  // Someone is waiting for those that were asked for.
  for (const bool takes_automatic : {false, true}) {
    for (auto& [_, action] : memory_.ledger.actions) {
      if (action.is_over) continue;
      const Time turn = std::max(action.not_before, writer_.next_write());
      const bool may_go = !action.is_automatic() || (takes_automatic && !is_in_doubt_);
      if (may_go && turn > now) next_turn_ = std::min(next_turn_, turn);
      if (may_go && turn <= now && !put_off.contains(action.target)) begin(action, now);
      if (is_busy()) {
        next_turn_ = long_ago;
        return;
      }
      if (!action.is_over) put_off.insert(action.target);
    }
    put_off.clear();
  }
}

Calls Actor::advance(Time now) {
  if (!is_busy() && now >= next_turn_) begin_next(now);
  Calls calls;
  writer_.advance(now, observer_.fleet().github_clock_lead, calls);
  return calls;
}

}  // namespace runnerwatch::actions

#include "notify/outbox.h"

#include <climits>

#include <fmt/format.h>

#include "crypto/crypto.h"

namespace runnerwatch::notify {
namespace {

constexpr Duration longest_back_off = 1min;
// A wrong Retry-After must not mute a receiver for the day.
constexpr Duration longest_asked_pause = 1h;

Outcome outcome_on_exit(const Command::Result& result) {
  switch (result.kind) {
    case Command::Result::Kind::succeeded: return {};
    case Command::Result::Kind::failed: return {Outcome::Kind::retry, result.message};
    case Command::Result::Kind::not_started: break;
  }
  return {Outcome::Kind::refused, result.message + "; check the command's path, and that the daemon's user may run it"};
}

}  // namespace

Outbox::Outbox(Backlog backlog, Observer observer) : backlog_(std::move(backlog)), observer_(std::move(observer)) {
  backlog_.index();
}

void Outbox::send_to(std::shared_ptr<Receiver> receiver, const std::vector<std::string>& told, bool dry_run) {
  receiver_ = std::move(receiver);
  rules_ = receiver_->sending_rules();
  dry_run_ = dry_run;
  wake_at_ = long_ago;
  may_be_mended_ = true;
  const std::string destination = crypto::short_hash(receiver_->destination());
  const bool moved = destination != backlog_.destination;
  if (moved) backlog_.redirect(destination, told);
  if (moved || (failures_in_a_row_ > 0 && !asked_to_pause_)) not_before_ = long_ago;
}

bool Outbox::push(alert::Delivery delivery) {
  if (backlog_.queue.empty()) overflowed_ = false;
  backlog_.add(std::move(delivery), rules_);
  changed_ = true;
  wake_at_ = long_ago;
  const std::size_t shed = backlog_.shed();
  tally_.dropped += shed;
  return shed > 0 && !std::exchange(overflowed_, true);
}

void Outbox::advance(Time now, const Backlog::Reviser& reviser, Outgoing& outgoing) {
  if (now < wake_at_) return;
  wake_at_ = never;
  if (std::exchange(may_be_mended_, false)) backlog_.queue_refused_again(now, rules_);
  while (in_flight_ < rules_.at_once && !backlog_.queue.empty()) {
    if (now < not_before_) {
      wake_at_ = not_before_;
      return;
    }
    const Numbers numbers = rules_.most_attempts ? next_of_any_incident(now) : next_in_order();
    if (numbers.empty()) return;
    const std::size_t waiting = backlog_.queue.size();
    backlog_.revise(numbers, rules_, reviser);
    changed_ = changed_ || backlog_.queue.size() < waiting;
    if (backlog_.queue.size() == waiting) send(numbers, now, outgoing);
  }
}

// News comes before refreshes.
Outbox::Numbers Outbox::next_in_order() const {
  Numbers news;
  Numbers refreshes;
  std::set<std::string_view> incidents;
  for (const auto& [number, entry] : backlog_.queue) {
    const bool is_news = entry.delivery.event != alert::Event::refresh;
    if ((is_news && !rules_.digest_above) || entry.delivery.event == alert::Event::summary) return {number};
    if (is_news) incidents.insert(entry.delivery.incident.id);
    (is_news ? news : refreshes).push_back(number);
  }
  if (!news.empty()) return incidents.size() > *rules_.digest_above ? news : Numbers{news.front()};
  refreshes.resize(std::min(refreshes.size(), rules_.refreshes_at_once));
  return refreshes;
}

Outbox::Numbers Outbox::next_of_any_incident(Time now) {
  std::set<std::string_view> waiting;
  for (const auto& [number, entry] : backlog_.queue) {
    if (!waiting.insert(entry.delivery.incident.id).second || entry.in_flight) continue;
    if (entry.not_before <= now) return {number};
    wake_at_ = std::min(wake_at_, entry.not_before);
  }
  return {};
}

Batch Outbox::batch_of(const Numbers& numbers) {
  Batch batch;
  for (const std::int64_t number : numbers) {
    const alert::Delivery& delivery = backlog_.queue.at(number).delivery;
    batch.push_back({delivery, backlog_.notes[delivery.incident.id]});
  }
  return batch;
}

void Outbox::send(const Numbers& numbers, Time now, Outgoing& outgoing) {
  ++in_flight_;
  for (const std::int64_t number : numbers) {
    Backlog::Entry& entry = backlog_.queue.at(number);
    changed_ = changed_ || !entry.attempted;
    entry.attempted = entry.in_flight = true;
  }
  const Batch batch = batch_of(numbers);
  // A refresh has nothing to act on once the receiver's notes are gone, or were those of another kind of receiver.
  const bool is_idle_refresh = batch.front().delivery.event == alert::Event::refresh && !rules_.refresh_every &&
                               (!rules_.edits_first_message || batch.front().notes.empty());
  if (dry_run_ || is_idle_refresh) return finish(numbers, {}, {}, now);

  // A reload may remove this outbox, or change its receiver, before the result comes.
  Receiver::Action action = receiver_->render(batch, now);
  if (auto* command = std::get_if<Command>(&action)) {
    command->done = [self = shared_from_this(), numbers](const Command::Result& result, Time at) {
      self->finish(numbers, outcome_on_exit(result), {}, at);
    };
    outgoing.commands.push_back(std::move(*command));
    return;
  }
  const auto done = [self = shared_from_this(), receiver = receiver_, numbers](const http::Result& result, Time at) {
    if (const auto* response = std::get_if<http::Response>(&result)) {
      Outcome outcome = receiver->judge(*response, self->batch_of(numbers));
      if (outcome.kind == Outcome::Kind::refused && receiver != self->receiver_) outcome.kind = Outcome::Kind::retry;
      self->finish(numbers, std::move(outcome), http::retry_after(*response, at), at);
    } else {
      self->finish(numbers, {Outcome::Kind::retry, std::get<http::Error>(result).message}, {}, at);
    }
  };
  outgoing.requests.push_back({std::get<http::Request>(std::move(action)), done});
}

void Outbox::finish(const Numbers& numbers, Outcome outcome, std::optional<Duration> asked_pause, Time now) {
  --in_flight_;
  wake_at_ = long_ago;
  for (const std::int64_t number : numbers) backlog_.queue.at(number).in_flight = false;
  Backlog::Entry& first = backlog_.queue.at(numbers.front());
  if (outcome.kind == Outcome::Kind::retry && ++first.failures >= rules_.most_attempts.value_or(INT_MAX)) {
    outcome = {Outcome::Kind::refused,
               fmt::format("{}, at each of {} attempts; see its output in the log", outcome.reason, first.failures)};
  }
  observer_(batch_of(numbers), outcome, tally_);

  const bool delivered = outcome.kind == Outcome::Kind::delivered;
  const bool is_news = first.delivery.event != alert::Event::refresh;
  tally_.error = outcome.reason;
  tally_.delivered += delivered && is_news ? 1 : 0;
  tally_.failed_attempts += delivered ? 0 : 1;
  if (outcome.kind == Outcome::Kind::retry) return put_off(first, asked_pause, now);
  tally_.dropped += !delivered && is_news ? numbers.size() : 0;
  backlog_.settle(numbers, delivered, rules_);
  changed_ = true;
  failures_in_a_row_ = 0;
  not_before_ = now + rules_.spacing;
}

void Outbox::put_off(Backlog::Entry& entry, std::optional<Duration> asked_pause, Time now) {
  if (rules_.most_attempts) {
    entry.not_before = now + back_off(1s, entry.failures, longest_back_off);
    return;
  }
  const Duration pause = back_off(1s, ++failures_in_a_row_, longest_back_off);
  asked_to_pause_ = asked_pause.has_value();
  not_before_ = now + (asked_pause ? std::clamp<Duration>(*asked_pause, 1s, longest_asked_pause) : pause);
}

}  // namespace runnerwatch::notify

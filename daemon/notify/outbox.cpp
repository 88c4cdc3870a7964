#include "notify/outbox.h"

#include <algorithm>
#include <utility>

namespace runnerwatch::notify {
namespace {

using alert::Event;

bool only_restates(const alert::Delivery& delivery) {
  return delivery.event == Event::updated || delivery.event == Event::reminder;
}

}  // namespace

Outbox::Outbox(const ReceiverOptions& options, Observer observer)
    : name_(options.name),
      receiver_(std::visit([](const auto& kind) { return make_receiver(kind); }, options.kind)),
      observer_(std::move(observer)) {}

void Outbox::push(alert::Delivery delivery) {
  // Its first message was refused, so to this receiver the incident is new, and its end means nothing.
  if (unheard_.erase(delivery.incident.id) > 0) {
    if (delivery.event == Event::resolved) return;
    delivery.event = Event::firing;
  }
  // A receiver that was down needs the present state, not each step on the way. The first may already have arrived.
  if (queue_.size() > 1) {
    const auto outdated = std::ranges::remove_if(queue_.begin() + 1, queue_.end(), [&](const alert::Delivery& older) {
      return older.incident.id == delivery.incident.id && only_restates(older);
    });
    queue_.erase(outdated.begin(), outdated.end());
  }
  queue_.push_back(std::move(delivery));
}

std::optional<http::Call> Outbox::advance(Time now) {
  if (next_wake() > now) return std::nullopt;
  in_flight_ = true;
  return http::Call{receiver_->render(queue_.front(), now),
                    [this](const http::Result& result, Time received) { take(result, received); }};
}

Time Outbox::next_wake() const { return queue_.empty() || in_flight_ ? never : not_before_; }

void Outbox::take(const http::Result& result, Time now) {
  in_flight_ = false;
  const auto* response = std::get_if<http::Response>(&result);
  const Verdict verdict =
      response ? receiver_->judge(*response) : Verdict{Verdict::Kind::retry, std::get<http::Error>(result).message};
  observer_(queue_.front(), verdict);

  const bool delivered = verdict.kind == Verdict::Kind::delivered;
  ++(delivered ? counts_.delivered : counts_.failed_attempts);
  last_error_ = delivered ? "" : verdict.reason;
  if (verdict.kind == Verdict::Kind::retry) {
    const Duration pause = back_off(1s, ++failures_, 1min);
    not_before_ = now + (response ? http::retry_after(*response, now).value_or(pause) : pause);
    return;
  }
  const alert::Delivery done = std::move(queue_.front());
  queue_.pop_front();
  if (!delivered && done.event == Event::firing) {
    unheard_.insert(done.incident.id);
    for (alert::Delivery& waiting : std::exchange(queue_, {})) push(std::move(waiting));
  }
  failures_ = 0;
  not_before_ = now + receiver_->spacing();
}

}  // namespace runnerwatch::notify

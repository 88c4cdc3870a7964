#include "notify/backlog.h"

#include <utility>
#include <vector>

namespace runnerwatch::notify {
namespace {

using alert::Event;

// A retry under the same delivery id must say the same.
bool may_change(const Backlog::Entry& entry, const SendingRules& rules) {
  return !entry.in_flight && (!entry.attempted || rules.may_reword_retries || entry.delivery.event == Event::refresh);
}

}  // namespace

void Backlog::index() {
  for (const auto& [number, entry] : queue) numbers_[entry.delivery.incident.id].insert(number);
}

void Backlog::add(alert::Delivery delivery, const SendingRules& rules) {
  const std::string id = delivery.incident.id;
  if (delivery.event != Event::refresh) refused.erase(delivery.incident.finding.key);
  if (unheard.contains(id)) {
    // To this receiver the incident is new, and its end means nothing.
    if (delivery.event == Event::refresh) return;
    unheard.erase(id);
    if (delivery.event == Event::resolved) return;
    delivery.event = Event::firing;
  }
  const std::int64_t number = queue.empty() ? 1 : queue.rbegin()->first + 1;
  const auto last = has_entry_for(id) ? queue.find(*numbers_.at(id).rbegin()) : queue.end();
  if (last != queue.end() && may_change(last->second, rules)) {
    alert::Delivery& waiting = last->second.delivery;
    last->second.edition = ++editions_;
    if (waiting.event != Event::refresh && delivery.event != Event::resolved) {
      waiting.event = std::min(waiting.event, delivery.event);
      waiting.severity_rose = waiting.severity_rose || delivery.severity_rose;
      waiting.incident = std::move(delivery.incident);
      return;
    }
    if (waiting.event == Event::firing && rules.may_reword_retries)
      waiting.incident.resolved_at = delivery.incident.resolved_at;
    if (waiting.event != Event::firing) take_out(last->first);
  }
  queue[number] = {.delivery = std::move(delivery), .edition = ++editions_};
  numbers_[id].insert(number);
}

std::size_t Backlog::shed() {
  if (queue.size() <= most_entries) return 0;
  for (const auto& [_, entry] : queue) {
    if (entry.delivery.event != Event::firing || entry.attempted) continue;
    const std::string& id = entry.delivery.incident.id;
    if (queue.at(*numbers_.at(id).rbegin()).delivery.event != Event::resolved) continue;
    const auto numbers = numbers_of(id);
    for (const std::int64_t number : numbers) take_out(number);
    return numbers.size();
  }
  return 0;
}

void Backlog::settle(const std::vector<std::int64_t>& numbers, bool delivered, const SendingRules& rules) {
  std::map<std::string, alert::Delivery> last_done;
  std::set<std::string> first_messages;
  for (const std::int64_t number : numbers) {
    alert::Delivery done = take_out(number);
    const std::string id = done.incident.id;
    if (done.event == Event::firing) first_messages.insert(id);
    last_done[id] = std::move(done);
  }
  for (auto& [id, done] : last_done) {
    // Refreshes make up for a refusal by themselves.
    const bool missed = !delivered && !rules.refresh_every && done.event != Event::refresh;
    if (missed && first_messages.contains(id) && !done.incident.ending) note_refusal(id, rules);
    if (has_entry_for(id)) continue;
    if (missed && !first_messages.contains(id)) {
      const detect::Key key = done.incident.finding.key;
      refused[key] = std::move(done);
      continue;
    }
    const bool has_notes = !notes[id].empty();
    const bool was_news = done.event != Event::firing && done.event != Event::refresh;
    if (rules.refresh_after_news && has_notes && was_news) {
      add({.event = Event::refresh, .incident = std::move(done.incident)}, rules);
    } else if (done.incident.ending || !has_notes) {
      notes.erase(id);
    }
  }
}

bool Backlog::withdraw(const std::string& incident_id, const SendingRules& rules) {
  bool any = false;
  for (const std::int64_t number : numbers_of(incident_id)) {
    const Entry& entry = queue.at(number);
    if (entry.delivery.event == Event::refresh || !may_change(entry, rules)) continue;
    if (take_out(number).event == Event::firing) unheard.insert(incident_id);
    any = true;
  }
  return any;
}

void Backlog::queue_refused_again(Time now, const SendingRules& rules) {
  std::set<detect::Key> newer;
  for (const auto& [_, entry] : queue) newer.insert(entry.delivery.incident.finding.key);
  for (auto& [key, delivery] : std::exchange(refused, {})) {
    if (delivery.incident.resolved_at.value_or(now) > now - 7 * one_day && !newer.contains(key)) {
      add(std::move(delivery), rules);
    } else if (delivery.incident.ending) {
      notes.erase(delivery.incident.id);
    }
  }
}

void Backlog::redirect(const std::string& to, const std::vector<std::string>& told) {
  if (std::exchange(destination, to).empty()) return;
  notes.clear();
  for (const std::string& id : told) {
    if (!has_entry_for(id)) unheard.insert(id);
  }
}

std::set<std::int64_t> Backlog::numbers_of(const std::string& incident_id) const {
  return has_entry_for(incident_id) ? numbers_.at(incident_id) : std::set<std::int64_t>();
}

alert::Delivery Backlog::take_out(std::int64_t number) {
  alert::Delivery delivery = std::move(queue.extract(number).mapped().delivery);
  const auto numbers = numbers_.find(delivery.incident.id);
  numbers->second.erase(number);
  if (numbers->second.empty()) numbers_.erase(numbers);
  return delivery;
}

void Backlog::note_refusal(const std::string& incident_id, const SendingRules& rules) {
  std::vector<alert::Delivery> later;
  for (const std::int64_t number : numbers_of(incident_id)) later.push_back(take_out(number));
  unheard.insert(incident_id);
  for (alert::Delivery& delivery : later) add(std::move(delivery), rules);
}

}  // namespace runnerwatch::notify

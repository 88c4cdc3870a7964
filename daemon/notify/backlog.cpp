#include "notify/backlog.h"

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

// Returns whether the entry now stands for both. If not, it may have been taken out in favour of the delivery.
bool Backlog::folds_into(Queue::iterator entry, alert::Delivery& delivery, const SendingRules& rules) {
  alert::Delivery& waiting = entry->second.delivery;
  const bool is_first = waiting.event == Event::firing;
  if (!may_change(entry->second, rules)) {
    // It can't be reworded, but it need not be tried again either.
    const bool is_superseded = !is_first && !waiting.incident.ending && delivery.event != Event::refresh;
    if (is_superseded && !entry->second.in_flight) take_out(entry->first);
    return false;
  }
  entry->second.edition = ++editions_;
  if (waiting.event != Event::refresh && delivery.event != Event::resolved && !delivery.incident.ending) {
    if (waiting.story && delivery.story && delivery.story->news.text.empty())
      delivery.story->news = waiting.story->news;
    waiting.event = std::min(waiting.event, delivery.event);
    waiting.severity_rose = waiting.severity_rose || delivery.severity_rose;
    waiting.incident = std::move(delivery.incident);
    waiting.story = std::move(delivery.story);
    waiting.made_at = delivery.made_at;
    return true;
  }
  // A story's last message sums it up, so a reader needs no other.
  const bool is_summed_up = delivery.story && !rules.holds_open;
  if (is_first && is_summed_up) delivery.story->is_late = true;
  if (is_first && !is_summed_up && !rules.pages) {
    waiting.incident.resolved_at = delivery.incident.resolved_at;
  } else {
    take_out(entry->first);
  }
  return false;
}

void Backlog::revise(const std::vector<std::int64_t>& numbers, const SendingRules& rules, const Reviser& reviser) {
  for (const std::int64_t number : numbers) {
    Entry& entry = queue.at(number);
    if (entry.delivery.incident.resolved_at) continue;
    alert::Delivery revised = entry.delivery;
    if (!reviser(revised)) {
      take_out(number);
    } else if (may_change(entry, rules)) {
      entry.delivery = std::move(revised);
      entry.edition = ++editions_;
    }
  }
}

void Backlog::add(alert::Delivery delivery, const SendingRules& rules) {
  const std::string id = delivery.incident.id;
  if (delivery.event != Event::refresh) refused.erase(key_of(delivery));
  if (unheard.contains(id)) {
    // To this receiver the incident is new, and its end means nothing.
    if (delivery.event == Event::refresh) return;
    unheard.erase(id);
    if (delivery.event == Event::resolved) return;
    delivery.event = Event::firing;
  }
  const std::int64_t number = queue.empty() ? 1 : queue.rbegin()->first + 1;
  const auto last = has_entry_for(id) ? queue.find(*numbers_.at(id).rbegin()) : queue.end();
  if (last != queue.end() && folds_into(last, delivery, rules)) return;
  queue[number] = {.delivery = std::move(delivery), .edition = ++editions_};
  numbers_[id].insert(number);
}

std::size_t Backlog::shed() {
  if (queue.size() <= most_entries) return 0;
  for (const auto& [_, entry] : queue) {
    const bool is_late_end = entry.delivery.story && entry.delivery.story->is_late;
    if ((entry.delivery.event != Event::firing && !is_late_end) || entry.attempted) continue;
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
      const detect::Key key = key_of(done);
      refused[key] = std::move(done);
      continue;
    }
    const bool has_notes = !notes[id].empty();
    const bool needs_refresh =
        done.event == Event::firing ? has_details(done) : done.event != Event::refresh && done.event != Event::summary;
    if (rules.edits_first_message && has_notes && needs_refresh) {
      add({.event = Event::refresh, .incident = std::move(done.incident), .story = std::move(done.story)}, rules);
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
  for (const auto& [_, entry] : queue) newer.insert(key_of(entry.delivery));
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
  auto later = list_of(numbers_of(incident_id), [&](std::int64_t number) { return take_out(number); });
  unheard.insert(incident_id);
  for (alert::Delivery& delivery : later) add(std::move(delivery), rules);
}

}  // namespace runnerwatch::notify

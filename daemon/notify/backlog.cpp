#include "notify/backlog.h"

#include <unordered_set>
#include <utility>
#include <vector>

namespace runnerwatch::notify {
namespace {

using alert::Event;

bool is_about(const Backlog::Entry& entry, const std::string& incident_id) {
  return entry.delivery.incident.id == incident_id;
}

// A retry under the same delivery id must say the same.
bool may_change(const Backlog::Entry& entry, const SendingRules& rules) {
  return !entry.in_flight && (!entry.attempted || rules.may_reword_retries || entry.delivery.event == Event::refresh);
}

}  // namespace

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
  const auto last =
      std::find_if(queue.rbegin(), queue.rend(), [&](const auto& each) { return is_about(each.second, id); });
  if (last != queue.rend() && may_change(last->second, rules)) {
    alert::Delivery& waiting = last->second.delivery;
    if (waiting.event != Event::refresh && delivery.event != Event::resolved) {
      waiting.event = std::min(waiting.event, delivery.event);
      waiting.severity_rose = waiting.severity_rose || delivery.severity_rose;
      waiting.incident = std::move(delivery.incident);
      return;
    }
    if (waiting.event == Event::firing && rules.may_reword_retries)
      waiting.incident.resolved_at = delivery.incident.resolved_at;
    if (waiting.event != Event::firing) queue.erase(std::prev(last.base()));
  }
  queue[number] = {std::move(delivery)};
}

std::size_t Backlog::shed() {
  if (queue.size() <= most_entries) return 0;
  std::unordered_set<std::string_view> untried;
  for (const auto& [_, entry] : queue) {
    const std::string& id = entry.delivery.incident.id;
    if (entry.delivery.event == Event::firing && !entry.attempted) untried.insert(id);
    if (entry.delivery.event != Event::resolved || !untried.contains(id)) continue;
    return std::erase_if(queue, [over = id](const auto& each) { return is_about(each.second, over); });
  }
  return 0;
}

void Backlog::settle(const std::vector<std::int64_t>& numbers, bool delivered, const SendingRules& rules) {
  std::map<std::string, alert::Delivery> last_done;
  std::set<std::string> first_messages;
  for (const std::int64_t number : numbers) {
    alert::Delivery done = std::move(queue.extract(number).mapped().delivery);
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
  return 0 < std::erase_if(queue, [&](const auto& each) {
           const Event event = each.second.delivery.event;
           if (!is_about(each.second, incident_id) || event == Event::refresh || !may_change(each.second, rules))
             return false;
           if (event == Event::firing) unheard.insert(incident_id);
           return true;
         });
}

void Backlog::queue_refused_again(Time now, const SendingRules& rules) {
  for (auto& [key, delivery] : std::exchange(refused, {})) {
    const auto is_newer = [&its = key](const auto& each) { return each.second.delivery.incident.finding.key == its; };
    if (delivery.incident.resolved_at.value_or(now) > now - 7 * one_day && std::ranges::none_of(queue, is_newer)) {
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

bool Backlog::has_entry_for(const std::string& incident_id) const {
  return std::ranges::any_of(queue, [&](const auto& each) { return is_about(each.second, incident_id); });
}

void Backlog::note_refusal(const std::string& incident_id, const SendingRules& rules) {
  const auto follows = [&](const auto& each) { return is_about(each.second, incident_id); };
  std::vector<alert::Delivery> later;
  for (const auto& each : queue) {
    if (follows(each)) later.push_back(each.second.delivery);
  }
  std::erase_if(queue, follows);
  unheard.insert(incident_id);
  for (alert::Delivery& delivery : later) add(std::move(delivery), rules);
}

}  // namespace runnerwatch::notify

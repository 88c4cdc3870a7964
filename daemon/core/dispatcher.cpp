#include "core/dispatcher.h"

#include <spdlog/spdlog.h>

namespace runnerwatch::core {
namespace {

using notify::Outcome;

std::string subject_of(const notify::Batch& batch) {
  if (batch.front().delivery.event == alert::Event::summary) return "the week";
  if (batch.size() > 1) return count_of(batch.size(), "event");
  const alert::Delivery& delivery = batch.front().delivery;
  const alert::StoryNotes story = delivery.story.value_or(alert::StoryNotes{.lead = delivery.incident.id});
  return fmt::format("incident {} ({}{}){}", story.lead, name_of(delivery.event),
                     story.news.text.empty() ? "" : ": " + story.news.text,
                     story.id.empty() || story.id == story.lead ? "" : " in story " + story.id);
}

bool awaits_summary(const Dispatcher::Destination& destination, Time now) {
  const auto day = std::chrono::floor<std::chrono::days>(now - 8h);
  const Time monday = day - (std::chrono::weekday(day) - std::chrono::Monday) + 8h;
  return destination.wants_summary && destination.outbox->backlog().summarised_at < monday;
}

// A failure is logged when it begins or changes, not at each attempt.
void log_attempt(const std::string& receiver, const notify::Batch& batch, const Outcome& outcome,
                 const notify::Outbox::Tally& before) {
  const bool is_news = batch.front().delivery.event != alert::Event::refresh;
  if (outcome.kind == Outcome::Kind::delivered) {
    if (is_news || !before.error.empty()) spdlog::info("told {} of {}", receiver, subject_of(batch));
  } else if (outcome.reason == before.error) {
    return;
  } else if (outcome.kind == Outcome::Kind::retry) {
    spdlog::warn("can't tell {} of {}, and will keep trying: {}", receiver, subject_of(batch), outcome.reason);
  } else {
    spdlog::error("gave up telling {} of {}: {}. After a reload it is told what it has missed", receiver,
                  subject_of(batch), outcome.reason);
  }
}

void log_dry_run(const std::string& receiver, const notify::Batch& batch) {
  for (const notify::Item& item : batch) {
    const alert::Incident& incident = item.delivery.incident;
    if (item.delivery.event == alert::Event::refresh) continue;
    spdlog::info("dry run: would tell {}{} of incident {} ({}): {} {} in {}: {}", receiver,
                 batch.size() > 1 ? ", in a digest," : "", incident.id, name_of(item.delivery.event),
                 name_of(incident.finding.severity), incident.finding.key.kind, incident.finding.key.scope,
                 incident.ending ? incident.ending->outcome : incident.finding.summary);
  }
}

void note_messages(std::vector<TimelineEntry>& messages, const std::string& receiver, const notify::Batch& batch,
                   const Outcome& outcome) {
  for (const notify::Item& item : batch) {
    const alert::Delivery& delivery = item.delivery;
    if (outcome.kind == Outcome::Kind::retry || delivery.event == alert::Event::refresh ||
        delivery.event == alert::Event::summary)
      continue;
    messages.push_back({.incident = delivery.story ? delivery.story->lead : delivery.incident.id,
                        .story = delivery.story ? delivery.story->id : "",
                        .kind = outcome.kind == Outcome::Kind::delivered ? "told" : "not_told",
                        .text = std::string(name_of(delivery.event)),
                        .receiver = receiver});
  }
}

std::unique_ptr<alert::Announcer> make_announcer(const Options& options, const notify::ReceiverOptions& receiver,
                                                 const notify::SendingRules& rules, alert::Announcer::Memory told,
                                                 Time started) {
  alert::Announcer::Options announcing{receiver.name,       options.timing,
                                       receiver.route,      rules.digest_above,
                                       rules.refresh_every, rules.edits_first_message,
                                       rules.holds_open,    started};
  // Its refreshes carry every change anyway.
  if (rules.refresh_every) announcing.timing.update_every = {};
  if (rules.pages) announcing.timing.repeat = 3650 * one_day;
  return (rules.hears_stories ? alert::story_announcer : alert::incident_announcer)(std::move(announcing),
                                                                                    std::move(told));
}

}  // namespace

std::shared_ptr<notify::Outbox> Dispatcher::make_outbox(const std::string& receiver, notify::Backlog backlog,
                                                        const Options& options) const {
  auto instead = options.on_dry_run ? options.on_dry_run : log_dry_run;
  if (!options.dry_run) instead = nullptr;
  return std::make_shared<notify::Outbox>(
      std::move(backlog), [receiver, instead, messages = messages_](const notify::Batch& batch, const Outcome& outcome,
                                                                    const notify::Outbox::Tally& before) {
        if (instead) return instead(receiver, batch);
        log_attempt(receiver, batch, outcome, before);
        note_messages(*messages, receiver, batch, outcome);
      });
}

std::vector<TimelineEntry> Dispatcher::take_messages(Time now) {
  for (TimelineEntry& message : *messages_) message.at = now;
  return std::exchange(*messages_, {});
}

Dispatcher::Dispatcher(const Options& options, std::map<std::string, Memory> stored, Time started) : started_(started) {
  for (auto& [key, memory] : stored) {
    const std::string name = key.substr(0, key.find('\n'));
    destinations_.emplace(key, Destination{name, alert::story_announcer({}, std::move(memory.told)),
                                           make_outbox(name, std::move(memory.backlog), options)});
  }
  reconfigure(options);
}

void Dispatcher::reconfigure(const Options& options) {
  auto before = std::exchange(destinations_, {});
  for (const notify::ReceiverOptions& each : options.receivers) {
    for (const auto& receiver : each.make()) {
      const std::string key = receiver->instance().empty() ? each.name : each.name + "\n" + receiver->instance();
      const auto known = before.extract(key);
      Destination destination{
          each.name,
          make_announcer(options, each, receiver->sending_rules(),
                         known ? known.mapped().announcer->memory() : alert::Announcer::Memory(), started_),
          known ? known.mapped().outbox : make_outbox(each.name, {}, options), each.wants_summary};
      const auto told = list_of(destination.announcer->memory(), [](const auto& entry) { return entry.first; });
      destination.outbox->send_to(receiver, told, options.dry_run);
      // What made it refuse may have been mended.
      for (const std::string& id : destination.outbox->backlog().unheard) destination.announcer->tell_again(id);
      destinations_.emplace(key, std::move(destination));
    }
  }
  for (const auto& [_, gone] : before) {
    if (const std::size_t unsent = gone.outbox->backlog().queue.size(); unsent > 0)
      spdlog::warn("{} left the configuration with {} unsent", gone.receiver, count_of(unsent, "message"));
  }
}

Time Dispatcher::announce(const alert::Incidents& open, const alert::Incidents& resolved, Time now) {
  Time next = never;
  announced_at_ = now;
  for (auto& [_, destination] : destinations_) {
    destination.outbox->note_summary(
        destination.wants_summary ? std::min(destination.outbox->backlog().summarised_at, now) : never);
    auto made = destination.announcer->announce(open, resolved, now);
    for (alert::Delivery& delivery : made.deliveries) {
      if (!destination.outbox->push(std::move(delivery))) continue;
      spdlog::error(
          "{} messages wait for {}, so it won't hear of the oldest incidents that have ended; "
          "runnerwatch report lists them",
          notify::Backlog::most_entries, destination.receiver);
    }
    for (const std::string& id : made.silenced) destination.outbox->withdraw(id);
    next = std::min(next, made.next);
  }
  return next;
}

void Dispatcher::advance(Time now, const alert::IncidentBook& book, notify::Outgoing& outgoing) {
  for (auto& entry : destinations_) {
    const auto revise = [&](alert::Delivery& delivery) {
      return std::exchange(delivery.made_at, announced_at_) == announced_at_ ||
             entry.second.announcer->revise(delivery, book.open());
    };
    entry.second.outbox->advance(now, revise, outgoing);
  }
}

bool Dispatcher::is_owed_a_summary(Time now) const {
  return std::ranges::any_of(destinations_, [&](const auto& entry) { return awaits_summary(entry.second, now); });
}

void Dispatcher::send_summary(const alert::Delivery& summary, Time now) {
  for (auto& [_, destination] : destinations_) {
    if (!awaits_summary(destination, now)) continue;
    destination.outbox->push(summary);
    destination.outbox->note_summary(now);
  }
}

Time Dispatcher::next_wake() const {
  Time wake = never;
  for (const auto& [_, destination] : destinations_) wake = std::min(wake, destination.outbox->next_wake());
  return wake;
}

bool Dispatcher::take_changed() {
  bool changed = false;
  for (auto& [_, destination] : destinations_) changed = destination.outbox->take_changed() || changed;
  return changed;
}

std::map<std::string, Dispatcher::Summary> Dispatcher::summaries() const {
  std::map<std::string, Summary> summaries;
  for (const auto& [_, destination] : destinations_) {
    Summary& sum = summaries[destination.receiver];
    const notify::Outbox::Tally& tally = destination.outbox->tally();
    sum.pending += destination.outbox->backlog().queue.size();
    sum.tally.delivered += tally.delivered;
    sum.tally.failed_attempts += tally.failed_attempts;
    sum.tally.dropped += tally.dropped;
    if (sum.tally.error.empty()) sum.tally.error = tally.error;
  }
  return summaries;
}

bool Dispatcher::sending() const {
  return std::ranges::any_of(destinations_, [](const auto& entry) { return entry.second.outbox->in_flight() > 0; });
}

}  // namespace runnerwatch::core

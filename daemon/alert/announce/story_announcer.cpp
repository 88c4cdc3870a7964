#include <utility>

#include <fmt/format.h>

#include "alert/announce/announcer.h"
#include "text/story.h"

namespace runnerwatch::alert {
namespace {

// Slack allows about 50 edits a minute.
constexpr Duration time_for_an_edit = 2s;

std::uint64_t gist_of(const Story& story) {
  const Incident& lead = *story.leads.front();
  return stable_hash(fmt::format("{}{}{}{} {} {} {}", lead.acknowledged ? lead.acknowledged->by : "", lead.silenced_by,
                                 lead.actions.text, name_of(story.severity), is_clearing(lead), text::summary_of(story),
                                 text::in_words(story.reach)));
}

void add_to_totals(Totals& totals, const Story& story) {
  if (!totals.note(story)) return;
  totals.title = text::title_of(story);
  totals.summary = text::summary_of(story);
}

class StoryAnnouncer final : public Announcer {
 public:
  using Announcer::Announcer;

  Announcement announce(const Incidents& open, const Incidents& resolved, Time now) override {
    Announcement made;
    const OpenIncidents all(open);
    adopt_single_incidents(all, resolved);
    end_threads(all, resolved, now, made);
    std::map<std::string, std::vector<std::string>, std::less<>> threads;  // By story.
    for (auto& [id, told] : told_) {
      follow_members(*told.thread, all);
      threads[told.thread->story].push_back(id);
    }
    std::map<std::string_view, Incidents> stories;
    for (const Incident* incident : open) stories[incident->story].push_back(incident);

    std::vector<Story> untold;
    // In the order of `open`, which has the most urgent first.
    for (const Incident* incident : open) {
      const auto story = stories.extract(incident->story);
      if (!story) continue;
      if (const auto* ids = find_in(threads, story.key())) {
        follow_up(*ids, story.mapped(), all, now, made);
      } else if (Incidents members = views_of(story.mapped(), {}); !members.empty()) {
        untold.emplace_back(std::move(members), all, options_.route);
      }
    }
    begin_threads(untold, now, made);
    forget_views();
    return made;
  }

 private:
  // The members that the receiver follows already, and those that it now may be told of.
  Incidents views_of(const Incidents& incidents, const std::set<std::string>& followed) {
    Incidents members;
    for (const Incident* incident : incidents) {
      const bool joins = !incident->silenced && !is_clearing(*incident) && options_.route.takes(incident->finding);
      if (joins || followed.contains(incident->id)) members.push_back(&view_of(*incident));
    }
    return members;
  }

  // What an earlier release, or a receiver of another kind, was told by incident.
  void adopt_single_incidents(const OpenIncidents& all, const Incidents& resolved) {
    for (auto& [id, told] : told_) {
      if (told.thread) continue;
      Thread& thread = told.thread.emplace(Thread{.members = {id}});
      const auto ended = std::ranges::find(resolved, id, &Incident::id);
      if (!all.by_id.contains(id) && ended == resolved.end()) continue;
      const Incident& incident = all.by_id.contains(id) ? *all.by_id.at(id) : **ended;
      thread.story = incident.story;
      thread.key = incident.finding.key;
      const Story story({&view_of(incident)}, all, options_.route);
      add_to_totals(thread.totals, story);
      thread.told.remember(snapshot_of(story));
      thread.told.eased_to = told.severity;
      if (incident.finding.is_of_a_queue()) thread.told.reach.waiting = told.largest;
      thread.shown = gist_of(story);
    }
  }

  // Its cause has ended, and what is left of it has gone over to a story that is being told already.
  bool has_lost_its_symptoms(const Thread& thread, const OpenIncidents& all) const {
    return thread.totals.causes_ended > 0 && std::ranges::all_of(thread.members, [&](const std::string& id) {
             const std::string& story = all.by_id.at(id)->story;
             return story != thread.story &&
                    std::ranges::any_of(told_, [&](const auto& other) { return other.second.thread->story == story; });
           });
  }

  void end_threads(const OpenIncidents& all, const Incidents& resolved, Time now, Announcement& made) {
    for (auto entry = told_.begin(); entry != told_.end();) {
      Thread& thread = *entry->second.thread;
      const Incident* last = nullptr;
      for (const Incident* incident : resolved) {
        if (!thread.members.contains(incident->id)) continue;
        last = &view_of(*incident);
        thread.totals.note_end(*last);
        const auto is_of_its_kind = [&](const std::string& id) {
          return all.by_id.contains(id) && all.by_id.at(id)->finding.key.kind == incident->finding.key.kind;
        };
        if (std::ranges::none_of(thread.members, is_of_its_kind)) thread.told.forget(*incident);
      }
      std::erase_if(thread.members, [&](const std::string& id) { return !all.by_id.contains(id); });
      if (!thread.members.empty() && has_lost_its_symptoms(thread, all)) {
        if (!last) last = &view_of(*all.by_id.at(*thread.members.begin()));
        thread.members.clear();
      }
      if (thread.members.empty() && last) {
        Delivery end = end_of_story(entry->first, thread, *last, now);
        end.story->repos = options_.route.repos;
        made.deliveries.push_back(note_as_told(std::move(end), now));
      }
      entry = entry->second.thread->members.empty() ? told_.erase(entry) : std::next(entry);
    }
  }

  // An incident can turn out to be part of another story. The thread goes along unless it has members left.
  static void follow_members(Thread& thread, const OpenIncidents& all) {
    const auto has_left = [&](const std::string& id) { return all.by_id.at(id)->story != thread.story; };
    if (std::ranges::all_of(thread.members, has_left)) thread.story = all.by_id.at(*thread.members.begin())->story;
    std::erase_if(thread.members, has_left);
  }

  void begin_threads(const std::vector<Story>& untold, Time now, Announcement& made) {
    const auto due = [&](const Story& story) {
      Time first = never;
      for (const Incident* incident : story.shown) first = std::min(first, news_since(*incident));
      return first + options_.timing.group_wait;
    };
    // The stories of one storm open over several readings, and would otherwise trickle out a few at a time.
    const bool storm = options_.digest_above && untold.size() > *options_.digest_above &&
                       std::ranges::any_of(untold, [&](const Story& story) { return due(story) <= now; });
    for (const Story& story : untold) {
      if (!storm && due(story) > now) {
        made.next = std::min(made.next, due(story));
        continue;
      }
      const Incident& lead = *story.leads.front();
      Thread thread{.story = lead.story, .key = lead.finding.key};
      for (const Incident* member : story.shown) thread.members.insert(member->id);
      add_to_totals(thread.totals, story);
      // An older story can go on under the id or the key of an incident that has left it.
      std::string id = lead.id;
      while (told_.contains(id)) id += '+';
      if (std::ranges::any_of(told_, [&](const auto& other) { return other.second.thread->key == thread.key; }))
        thread.key.subject += " " + id;
      told_[id].thread = std::move(thread);
      tell(id, story, Event::firing, {}, now, made);
    }
  }

  void follow_up(const std::vector<std::string>& ids, const Incidents& incidents, const OpenIncidents& all, Time now,
                 Announcement& made) {
    const std::string& id = *std::ranges::min_element(ids, {}, [&](const std::string& each) {
      const Thread& candidate = *told_.at(each).thread;
      const auto is_a_symptom = [&](const std::string& member) { return !all.by_id.at(member)->caused_by.empty(); };
      return std::tuple(std::ranges::all_of(candidate.members, is_a_symptom),
                        -static_cast<int>(candidate.told.eased_to), candidate.totals.since);
    });
    LastMessage& told = told_.at(id);
    Thread& thread = *told.thread;
    for (const std::string& other : ids) {
      if (other != id) thread.members.merge(told_.at(other).thread->members);
    }
    const Incidents members = views_of(incidents, thread.members);
    for (const Incident* member : members) thread.members.insert(member->id);
    const Story story(members, all, options_.route);
    for (const std::string& other : ids) {
      if (other != id) absorb(thread, other, story, now, made);
    }
    add_to_totals(thread.totals, story);
    note_silences(told, incidents);
    if (std::ranges::all_of(members, &Incident::silenced)) made.silenced.push_back(id);
    const Snapshot snapshot = snapshot_of(story);
    if (now - told.at >= options_.timing.update_every) thread.told.ease_to(snapshot);
    if (story.is_audible && tell_any_news(id, story, snapshot, now, made)) return;
    if (options_.edits_first_message) keep_current(id, story, now, made);
  }

  void absorb(Thread& thread, const std::string& id, const Story& story, Time now, Announcement& made) {
    Thread other = std::move(*told_.extract(id).mapped().thread);
    Delivery end = end_by_absorption(id, other, story, now);
    // A page must be closed, where a message need only be corrected.
    if (!options_.holds_open) end.event = Event::refresh;
    made.deliveries.push_back(std::move(end));
    thread.totals.absorb(other.totals);
    thread.told.absorb(other.told);
  }

  // What is still open when its silence ends is sent then, unless someone has it in hand.
  void note_silences(LastMessage& told, const Incidents& incidents) const {
    const auto before = std::exchange(told.thread->silenced, {});
    for (const Incident* incident : incidents) {
      if (!options_.route.takes(incident->finding)) continue;
      if (incident->silenced) told.thread->silenced.insert(incident->id);
      told.owed = told.owed || (!incident->silenced && !incident->acknowledged && before.contains(incident->id));
    }
  }

  bool tell_any_news(const std::string& id, const Story& story, const Snapshot& snapshot, Time now,
                     Announcement& made) {
    LastMessage& last = told_.at(id);
    const auto news =
        news_between(last.thread->told, snapshot, last.owed || now - last.at >= options_.timing.update_every);
    // A new cause must last for `group_wait`, as a new incident must.
    Time& cause_since = last.thread->untold_cause_since;
    cause_since = !news.empty() && news.back().is_of_its_cause() ? std::min(cause_since, now) : never;
    const bool must_wait = news.size() == 1 && cause_since != never && now - cause_since < options_.timing.group_wait;
    if (!news.empty() && !must_wait) {
      tell(id, story, Event::updated, news, now, made);
    } else if (last.owed || is_time_to_remind(*story.leads.front(), last, now)) {
      tell(id, story, Event::reminder, {}, now, made);
    } else {
      if (must_wait) made.next = std::min(made.next, cause_since + options_.timing.group_wait);
      return false;
    }
    return true;
  }

  void tell(const std::string& id, const Story& story, Event event, const std::vector<News>& news, Time now,
            Announcement& made) {
    Thread& thread = *told_.at(id).thread;
    Delivery delivery = story_so_far(id, thread, story);
    delivery.event = event;
    delivery.severity_rose = std::ranges::any_of(news, &News::is_a_rise);
    delivery.story->news = {text::in_words(news, story), std::ranges::any_of(news, &News::is_of_its_cause)};
    event == Event::reminder ? thread.told.remember_reminder(snapshot_of(story))
                             : thread.told.remember(snapshot_of(story));
    thread.untold_cause_since = never;
    thread.shown = gist_of(story);
    const int reminders = told_.at(id).reminders;
    made.deliveries.push_back(note_as_told(std::move(delivery), now));
    // A long outage that is worse on each working day is not begun anew by that.
    if (!news.empty() && news.front().reason == News::Reason::relapsed) told_.at(id).reminders = reminders;
  }

  void keep_current(const std::string& id, const Story& story, Time now, Announcement& made) {
    LastMessage& told = told_.at(id);
    const bool is_awaited = story.leads.front()->handled_at > told.refreshed_at;
    if (!is_awaited &&
        now - told.refreshed_at < std::max(options_.timing.group_wait, std::ssize(told_) * time_for_an_edit))
      return;
    const std::uint64_t gist = gist_of(story);
    if (std::exchange(told.thread->shown, gist) == gist) return;
    told.refreshed_at = now;
    Delivery& edit = made.deliveries.emplace_back(story_so_far(id, *told.thread, story));
    edit.event = Event::refresh;
    edit.made_at = now;
  }

  std::optional<Delivery> present_state(const std::string& id, const Incidents& open) override {
    const LastMessage* told = find_in(told_, id);
    if (!told || !told->thread) return std::nullopt;
    Incidents members;
    for (const Incident* incident : open) {
      if (told->thread->members.contains(incident->id)) members.push_back(&view_of(*incident));
    }
    if (members.empty()) return std::nullopt;
    return story_so_far(id, *told->thread, Story(members, OpenIncidents(open), options_.route));
  }
};

}  // namespace

std::unique_ptr<Announcer> story_announcer(Announcer::Options options, Announcer::Memory memory) {
  return std::make_unique<StoryAnnouncer>(std::move(options), std::move(memory));
}

}  // namespace runnerwatch::alert

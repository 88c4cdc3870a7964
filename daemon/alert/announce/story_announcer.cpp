#include <utility>

#include <fmt/format.h>

#include "alert/announce/announcer.h"
#include "alert/stories/news.h"
#include "text/story.h"
#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::alert {
namespace {

// Slack allows about 50 edits a minute.
constexpr Duration time_for_an_edit = 2s;

std::uint64_t gist_of(const Cast& cast) {
  return stable_hash(fmt::format("{} {} {} {}", name_of(cast.severity), is_clearing(*cast.leads.front()),
                                 summary_of(cast), in_words(cast.reach)));
}

class StoryAnnouncer final : public Announcer {
 public:
  using Announcer::Announcer;

  Announcement announce(const Incidents& open, const Incidents& resolved, Time now) override {
    Announcement made;
    const Scene scene(open);
    adopt_single_incidents(scene, resolved);
    end_threads(scene, resolved, now, made);
    std::map<std::string, std::vector<std::string>, std::less<>> threads;  // By story.
    for (auto& [id, told] : told_) {
      follow_members(*told.thread, scene);
      threads[told.thread->story].push_back(id);
    }
    std::map<std::string_view, Incidents> stories;
    for (const Incident* incident : open) stories[incident->story].push_back(incident);

    std::vector<Cast> untold;
    // In the order of `open`, which has the most urgent first.
    for (const Incident* incident : open) {
      const auto story = stories.extract(incident->story);
      if (!story) continue;
      if (const auto* ids = find_in(threads, story.key())) {
        follow_up(*ids, story.mapped(), scene, now, made);
      } else if (Incidents members = views_of(story.mapped(), {}); !members.empty()) {
        untold.emplace_back(std::move(members), scene, options_.route);
      }
    }
    begin_threads(untold, now, made);
    forget_views();
    return made;
  }

 private:
  // The members that the receiver follows already, and those that it now may be told of.
  Incidents views_of(const Incidents& story, const std::set<std::string>& followed) {
    Incidents members;
    for (const Incident* incident : story) {
      const bool joins = !incident->silenced && !is_clearing(*incident) && options_.route.takes(incident->finding);
      if (joins || followed.contains(incident->id)) members.push_back(&view_of(*incident));
    }
    return members;
  }

  // What an earlier release, or a receiver of another kind, was told by incident.
  void adopt_single_incidents(const Scene& scene, const Incidents& resolved) {
    for (auto& [id, told] : told_) {
      if (told.thread) continue;
      Thread& thread = told.thread.emplace(Thread{.members = {id}});
      const auto ended = std::ranges::find(resolved, id, &Incident::id);
      if (!scene.by_id.contains(id) && ended == resolved.end()) continue;
      const Incident& incident = scene.by_id.contains(id) ? *scene.by_id.at(id) : **ended;
      thread.story = incident.story;
      thread.key = incident.finding.key;
      const Cast cast({&view_of(incident)}, scene, options_.route);
      thread.toll.note(cast);
      note_what_was_told(thread, cast);
      if (incident.finding.as<detect::Starvation>()) thread.reach.waiting = told.largest;
      thread.shown = gist_of(cast);
    }
  }

  // Its cause has ended, and what is left of it has gone over to a story that is being told already.
  bool has_lost_its_symptoms(const Thread& thread, const Scene& scene) const {
    return thread.toll.causes_ended > 0 && std::ranges::all_of(thread.members, [&](const std::string& id) {
             const std::string& story = scene.by_id.at(id)->story;
             return story != thread.story &&
                    std::ranges::any_of(told_, [&](const auto& other) { return other.second.thread->story == story; });
           });
  }

  void end_threads(const Scene& scene, const Incidents& resolved, Time now, Announcement& made) {
    for (auto entry = told_.begin(); entry != told_.end();) {
      Thread& thread = *entry->second.thread;
      const Incident* last = nullptr;
      for (const Incident* incident : resolved) {
        if (!thread.members.contains(incident->id)) continue;
        last = &view_of(*incident);
        thread.toll.note_end(*last);
      }
      std::erase_if(thread.members, [&](const std::string& id) { return !scene.by_id.contains(id); });
      if (!thread.members.empty() && has_lost_its_symptoms(thread, scene)) {
        if (!last) last = &view_of(*scene.by_id.at(*thread.members.begin()));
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

  // When its cause is found, a symptom moves to that one's story. The thread goes along unless it has members left.
  static void follow_members(Thread& thread, const Scene& scene) {
    const auto has_left = [&](const std::string& id) { return scene.by_id.at(id)->story != thread.story; };
    if (std::ranges::all_of(thread.members, has_left)) {
      const Incident& first = *scene.by_id.at(*thread.members.begin());
      thread.story = first.story;
      // A fault of a kind that it has heard of before is still a new one.
      std::erase_if(thread.causes,
                    [&](const std::string& cause) { return !cause.starts_with(first.finding.key.kind); });
    }
    std::erase_if(thread.members, has_left);
  }

  void begin_threads(const std::vector<Cast>& untold, Time now, Announcement& made) {
    const auto due = [&](const Cast& cast) {
      Time first = never;
      for (const Incident* incident : cast.shown) first = std::min(first, news_since(*incident));
      return first + options_.timing.group_wait;
    };
    // The stories of one storm open over several readings, and would otherwise trickle out a few at a time.
    const bool storm = options_.storm_above && untold.size() > *options_.storm_above &&
                       std::ranges::any_of(untold, [&](const Cast& cast) { return due(cast) <= now; });
    for (const Cast& cast : untold) {
      if (!storm && due(cast) > now) {
        made.next = std::min(made.next, due(cast));
        continue;
      }
      const Incident& lead = *cast.leads.front();
      Thread thread{.story = lead.story, .key = lead.finding.key};
      for (const Incident* member : cast.shown) thread.members.insert(member->id);
      thread.toll.note(cast);
      // An older story can go on under the id or the key of an incident that has left it.
      std::string id = lead.id;
      while (told_.contains(id)) id += '+';
      if (std::ranges::any_of(told_, [&](const auto& other) { return other.second.thread->key == thread.key; }))
        thread.key.subject += " " + id;
      told_[id].thread = std::move(thread);
      tell(id, cast, Event::firing, {}, now, made);
    }
  }

  void follow_up(const std::vector<std::string>& ids, const Incidents& story, const Scene& scene, Time now,
                 Announcement& made) {
    const std::string& id = *std::ranges::min_element(ids, {}, [&](const std::string& each) {
      const Thread& candidate = *told_.at(each).thread;
      const auto is_a_symptom = [&](const std::string& member) { return !scene.by_id.at(member)->caused_by.empty(); };
      return std::tuple(std::ranges::all_of(candidate.members, is_a_symptom),
                        -static_cast<int>(told_.at(each).severity), candidate.toll.since);
    });
    LastMessage& told = told_.at(id);
    Thread& thread = *told.thread;
    for (const std::string& other : ids) {
      if (other != id) thread.members.merge(told_.at(other).thread->members);
    }
    const Incidents members = views_of(story, thread.members);
    for (const Incident* member : members) thread.members.insert(member->id);
    const Cast cast(members, scene, options_.route);
    for (const std::string& other : ids) {
      if (other != id) absorb(thread, other, cast, now, made);
    }
    thread.toll.note(cast);
    note_silences(told, story);
    if (std::ranges::all_of(members, &Incident::silenced)) made.silenced.push_back(id);
    if (now - told.at >= options_.timing.update_every) lower_the_bar(told, cast);
    if (cast.is_audible && tell_any_news(id, cast, now, made)) return;
    if (options_.edits) keep_current(id, cast, now, made);
  }

  void absorb(Thread& thread, const std::string& id, const Cast& cast, Time now, Announcement& made) {
    Thread other = std::move(*told_.extract(id).mapped().thread);
    Delivery end = end_by_absorption(id, other, cast, now);
    // A page must be closed, where a message need only be corrected.
    if (!options_.holds_open) end.event = Event::refresh;
    made.deliveries.push_back(std::move(end));
    thread.toll.absorb(other.toll);
    thread.causes.merge(other.causes);
    other.reach.queues += thread.reach.queues;
    other.reach.waiting += thread.reach.waiting;
    thread.reach.widen_to(other.reach);
  }

  // What is still open when its silence ends is sent then.
  void note_silences(LastMessage& told, const Incidents& story) const {
    const auto before = std::exchange(told.thread->silenced, {});
    for (const Incident* incident : story) {
      if (!options_.route.takes(incident->finding)) continue;
      if (incident->silenced) told.thread->silenced.insert(incident->id);
      told.owed = told.owed || (!incident->silenced && before.contains(incident->id));
    }
  }

  bool tell_any_news(const std::string& id, const Cast& cast, Time now, Announcement& made) {
    LastMessage& told = told_.at(id);
    Time& untold_since = told.thread->untold_cause_since;
    const bool may_grow = told.owed || now - told.at >= options_.timing.update_every;
    const auto cause = new_cause_in(cast, told, may_grow);
    untold_since = cause ? std::min(untold_since, now) : never;
    const bool has_lasted = cause && now - untold_since >= options_.timing.group_wait;
    const auto rise = rise_in(cast, told);
    // Under another cause its reach is counted otherwise.
    const auto growth = cause ? std::nullopt : growth_in(cast, told);
    if (rise || has_lasted || (growth && may_grow)) {
      std::vector<std::string> news;
      for (const auto& each : {rise, growth, cause}) {
        if (each) news.push_back(*each);
      }
      tell(id, cast, Event::updated, {join(news, " "), cause.has_value()}, now, made);
    } else if (told.owed || is_time_to_remind(cast.leads.front()->finding, told, now)) {
      tell(id, cast, Event::reminder, {}, now, made);
    } else {
      if (cause) made.next = std::min(made.next, untold_since + options_.timing.group_wait);
      return false;
    }
    return true;
  }

  void tell(const std::string& id, const Cast& cast, Event event, News news, Time now, Announcement& made) {
    Thread& thread = *told_.at(id).thread;
    Delivery delivery = story_so_far(id, thread, cast);
    delivery.event = event;
    delivery.story->news = std::move(news);
    const Reach before = thread.reach;
    note_what_was_told(thread, cast);
    // After a reminder in the night, the next day's queue is no news.
    if (event == Event::reminder) thread.reach.widen_to(before);
    thread.shown = gist_of(cast);
    made.deliveries.push_back(note_as_told(std::move(delivery), now));
  }

  void keep_current(const std::string& id, const Cast& cast, Time now, Announcement& made) {
    LastMessage& told = told_.at(id);
    if (now - told.refreshed_at < std::max(options_.timing.group_wait, std::ssize(told_) * time_for_an_edit)) return;
    const std::uint64_t gist = gist_of(cast);
    if (std::exchange(told.thread->shown, gist) == gist) return;
    told.refreshed_at = now;
    Delivery& edit = made.deliveries.emplace_back(story_so_far(id, *told.thread, cast));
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
    return story_so_far(id, *told->thread, Cast(members, Scene(open), options_.route));
  }
};

}  // namespace

std::unique_ptr<Announcer> story_announcer(Announcer::Options options, Announcer::Memory memory) {
  return std::make_unique<StoryAnnouncer>(std::move(options), std::move(memory));
}

}  // namespace runnerwatch::alert

#pragma once

#include <random>

#include "alert/incidents/route.h"
#include "alert/incidents/silence.h"
#include "detect/detector.h"

namespace runnerwatch::alert {

// A story is a cause with its symptoms, incidents of one kind and cause that began together, or queues that wait
// for the same runners.

// A symptom follows its cause. Any other incident stays in the story that it is in when its `group_wait` ends.
// A story has the id of the incident that it began with, and keeps it unless it turns out to be part of another.
void assign_stories(const std::vector<Incident*>& open, const fleet::Policy& policy, Duration group_wait, Time now);

// Turns findings into incidents that keep their identity from opening to resolution.
class IncidentBook {
 public:
  struct Changes {
    std::vector<const Incident*> opened;
    std::vector<Record> resolved;
    std::vector<Silence> outgrown;  // Ended, because their one incident or story has become worse.
  };

  // What outlasts a restart.
  struct Memory {
    std::map<detect::Key, Record> incidents;
    Silences silences;
  };

  IncidentBook(Memory memory, Wording wording, std::uint64_t seed);

  Changes update(const fleet::Overview& overview, const Timing& timing);
  // After an update.
  void note_actions(const std::map<std::string, ActionsTaken>& by_story, Changes& changes);

  // At the next update, every incident that is open now ends as unwatched, since GitHub is read at another address.
  void abandon(const std::string& new_server, Time now);

  // Gives it an id.
  const Silence& add_silence(Silence silence, Time now);
  // Whether there was one.
  bool expire_silence(const std::string& id, Time now);
  // For the story that has this id, or an incident with it. Whoever was first keeps it. Null if none is open.
  const Incident* acknowledge(const std::string& id, const std::string& by, Time now);

  // Blindness first, since it puts the others in doubt; then the most severe, then the oldest.
  std::vector<const Incident*> open() const;
  const Memory& memory() const { return memory_; }

 private:
  const Incident* record(WordedFinding finding, const fleet::Overview& overview);
  void leave_story(Incident& incident, Time now);
  std::vector<Silence> end_outgrown_silences();
  void apply_silences(Time now);
  void review_acknowledgements(Time now);
  std::string new_id();

  Memory memory_;
  Wording wording_;
  std::vector<Record> abandoned_;
  std::mt19937_64 random_;
};

}  // namespace runnerwatch::alert

#pragma once

#include "alert/stories/story.h"

namespace runnerwatch::alert {

// What can be news of a story: either as it is now, or all that a receiver has been told of it.
// Incidents are named by their ids.
struct Snapshot {
  struct Cause {
    std::string kind;
    std::string sort;
    std::optional<Time> deadline;
    bool is_symptom = false;
    // These are of the present alone. A cause that is unknown, mended or explained by another is no news.
    std::string incident;
    bool leads = false;
    bool may_be_news = false;

    bool is_like(const Cause& other) const {
      return std::tie(kind, sort, deadline) == std::tie(other.kind, other.sort, other.deadline);
    }
  };
  // A static pool that has lost its last runner, or so many that it is critical.
  struct HitPool {
    std::string incident;
    bool is_dead = false;
    bool was_hit_later = false;  // Than its incident opened.
  };

  detect::Severity severity = detect::Severity::info;
  detect::Severity eased_to = detect::Severity::info;  // The lowest since it was told.
  Reach reach;
  std::vector<Cause> causes;                        // The most prominent first.
  std::map<HostCause, std::string> machine_causes;  // With the incident that makes it news, if one does.
  std::vector<HitPool> hit_pools;
  std::string dead_pool;  // The first.
  detect::Key lead;
  std::vector<std::string> runners;  // Of its only lead, if they are static.
  bool has_several_leads = false;
  bool has_spread = false;     // To several places, each with a fault of its own.
  bool has_own_cause = false;  // Else the receiver has heard why it happens.
  bool growth_is_news = false;
  bool runners_churn = false;

  // After a message, for what was told.
  void remember(const Snapshot& now);
  // It keeps the worst that was told: after a reminder in the night, the next day's queue is nothing new.
  void remember_reminder(const Snapshot& now);
  // A recovery in part brings no message, yet a relapse from it must.
  void ease_to(const Snapshot& now);
  // A fault that comes back is news again.
  void forget(const Incident& last_of_its_kind);
  void absorb(const Snapshot& other);
  // In a story of several pools, a hit is news only if it came later. In a story of one, only its death is.
  bool counts(const HitPool& hit, const Snapshot& now) const {
    return now.has_several_leads || has_spread ? hit.was_hit_later : hit.is_dead;
  }
  bool knows(const HitPool& hit) const;
};

Snapshot snapshot_of(const Story& story);

}  // namespace runnerwatch::alert

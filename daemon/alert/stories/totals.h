#pragma once

#include "alert/stories/story.h"

namespace runnerwatch::alert {

// What a story has come to, for its last message.
struct Totals {
  Time since = never;
  Time ended = long_ago;
  detect::Severity severity = detect::Severity::info;  // At its worst, as are the next four.
  std::string kind;
  std::size_t size = 0;
  std::string title;
  std::string summary;
  Reach peak;
  std::size_t failed_jobs = 0;
  std::size_t cut_off_jobs = 0;  // They were still running when their incident ended.
  std::set<std::string> stories_with_losses;
  bool more_failed = false;  // Than an incident has room to name.
  std::map<detect::Resolution, std::size_t> endings;
  std::size_t causes_ended = 0;
  std::optional<WordedEnding> ending;  // Of the cause that ended least well.

  // Returns whether it is now at its worst, so that its title and summary are to be kept.
  bool note(const Story& story);
  void note_end(const Incident& incident);
  std::size_t incidents() const;  // That have ended.
  void absorb(const Totals& other);
};

}  // namespace runnerwatch::alert

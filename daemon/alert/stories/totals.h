#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "alert/stories/story.h"

namespace runnerwatch::alert {

// What a story has come to, for its last message.
struct Toll {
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
  std::optional<detect::Ending> ending;  // Of the cause that ended least well.

  void note(const Cast& cast);
  void note_end(const Incident& incident);
  void absorb(const Toll& other);
};

}  // namespace runnerwatch::alert

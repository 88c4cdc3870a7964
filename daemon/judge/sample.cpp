#include "judge/sample.h"

#include <set>

namespace runnerwatch::judge {
void sample_logs(const std::vector<LikeFailure>& alike, Samples samples) {
  using enum Reading::State;
  const Reading* sample = nullptr;
  bool agree = true;
  int taken = 0;
  bool is_waiting = false;
  std::set<std::int64_t> sampled_repos;
  for (const auto& [repo, each] : alike) {
    const Reading& log = each->log;
    if (log.state == read || log.state == chosen || log.state == missing) {
      ++taken;
      sampled_repos.insert(repo);
    }
    is_waiting = is_waiting || log.state == chosen;
    // A missing log is unlike one that was read.
    if (log.state != read && log.state != missing) continue;
    agree = agree && (!sample || (sample->state == log.state && sample->cause == log.cause));
    sample = &log;
  }
  for (const auto& [repo, each] : alike) {
    Reading& log = each->log;
    if (log.state != awaited) continue;
    const bool is_spoken_for = agree && sampled_repos.contains(repo);
    if (taken < (is_spoken_for ? samples.that_agree : samples.at_most)) {
      ++taken;
      sampled_repos.insert(repo);
      log.state = chosen;
      is_waiting = true;
    } else if (!is_waiting && is_spoken_for && sample && sample->state == read) {
      log = *sample;
      log.state = borrowed;
      log.own_error = 0;
    } else if (!is_waiting) {
      log.state = unread;
    }
  }
}

}  // namespace runnerwatch::judge

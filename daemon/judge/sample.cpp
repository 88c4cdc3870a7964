#include "judge/sample.h"

namespace runnerwatch::judge {
namespace {

constexpr int samples_that_agree = 5;
constexpr int samples_that_differ = 15;

}  // namespace

void sample_logs(const std::vector<Clues*>& alike) {
  using enum Reading::State;
  const Reading* sample = nullptr;
  bool agree = true;
  int taken = 0;
  bool is_waiting = false;
  for (const Clues* each : alike) {
    const Reading& log = each->log;
    if (log.state == read || log.state == chosen || log.state == missing) ++taken;
    is_waiting = is_waiting || log.state == chosen;
    // A missing log is unlike one that was read.
    if (log.state != read && log.state != missing) continue;
    agree = agree && (!sample || (sample->state == log.state && sample->cause == log.cause));
    sample = &log;
  }
  for (Clues* each : alike) {
    Reading& log = each->log;
    if (log.state != awaited) continue;
    if (taken++ < (agree ? samples_that_agree : samples_that_differ)) {
      log.state = chosen;
      is_waiting = true;
    } else if (!is_waiting && agree && sample && sample->state == read) {
      log = *sample;
      log.state = borrowed;
    } else if (!is_waiting) {
      log.state = unread;
    }
  }
}

}  // namespace runnerwatch::judge

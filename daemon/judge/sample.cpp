#include "judge/sample.h"

#include <set>

namespace runnerwatch::judge {
namespace {

bool say_the_same(const Reading& one, const Reading& other) {
  // A missing log is unlike one that was read.
  return one.state == other.state && one.cause == other.cause && (one.own_error != 0) == (other.own_error != 0);
}

bool tells_of_a_machine(const Reading& log) {
  const Cause* known = built_in(log.cause);
  if (!known) return log.weight == Reading::Weight::operators;
  return known->blame == Blame::infrastructure || log.cause == "killed" || log.cause == "environment";
}

// Where over a quarter of the logs that were read show a fault, the change is no good guess for the rest.
void doubt_unread_logs(const std::vector<LikeFailure>& alike) {
  int balance = 0;
  for (const LikeFailure& failure : alike) {
    const Reading& log = failure.clues->log;
    if (log.state == Reading::State::read) balance += tells_of_a_machine(log) ? 3 : -1;
  }
  for (const LikeFailure& failure : alike) {
    Reading& log = failure.clues->log;
    if (balance > 0 && (log.is_pending() || log.state == Reading::State::unread)) log.cause = "unknown";
  }
}

}  // namespace

void sample_logs(const std::vector<LikeFailure>& alike, Samples samples) {
  using enum Reading::State;
  const Reading* sample = nullptr;
  bool agree = true;
  int taken = 0;
  bool is_waiting = false;
  std::set<std::int64_t> sampled_repos;
  std::set<std::string_view> sampled_runners;
  const auto note_taken = [&](const LikeFailure& failure) {
    ++taken;
    sampled_repos.insert(failure.repo);
    sampled_runners.insert(failure.runner);
    is_waiting = is_waiting || failure.clues->log.state == chosen;
  };
  for (const LikeFailure& failure : alike) {
    const Reading& log = failure.clues->log;
    if (log.state == read || log.state == chosen || log.state == missing) note_taken(failure);
    if (log.state != read && log.state != missing) continue;
    agree = agree && (!sample || say_the_same(*sample, log));
    sample = &log;
  }
  const bool is_of_a_machine = sample && tells_of_a_machine(*sample);
  for (const LikeFailure& failure : alike) {
    Reading& log = failure.clues->log;
    if (log.state != awaited) continue;
    const bool is_spoken_for =
        agree && sampled_repos.contains(failure.repo) && (!is_of_a_machine || sampled_runners.contains(failure.runner));
    if (taken <
        std::max(is_spoken_for ? samples.that_agree : samples.at_most, is_of_a_machine ? samples.of_a_fault : 0)) {
      log.state = chosen;
      note_taken(failure);
    } else if (!is_waiting && is_spoken_for && sample && sample->state == read) {
      log = *sample;
      log.state = borrowed;
    } else if (!is_waiting) {
      log.state = unread;
    }
  }
  doubt_unread_logs(alike);
}

}  // namespace runnerwatch::judge

#pragma once

#include "base/time.h"

namespace runnerwatch::fleet {

enum class Trouble { unreachable, unauthorized, forbidden, not_found, rate_limited, server_error, bad_reply };

struct Failure {
  Trouble trouble = Trouble::unreachable;
  std::string message;
  std::string remedy;

  // GitHub answers 403 or 404 where a credential lacks a permission.
  bool is_refusal() const { return trouble == Trouble::forbidden || trouble == Trouble::not_found; }
};

// How reads of one thing have gone. Times are those at which the requests were sent.
struct Health {
  std::optional<Time> last_success;
  std::optional<Failure> failure;  // Of the last attempt.
  Time failing_since = never;
  Time failed_at = long_ago;  // The last time, also once it is over.

  bool tried() const { return last_success || failure; }
  bool up() const { return last_success && !failure; }
  bool refused() const { return failure && failure->is_refusal(); }
  Time read_at() const { return last_success.value_or(long_ago); }

  void succeed(Time at) {
    last_success = std::max(at, read_at());
    failure.reset();
    failing_since = never;
  }

  void fail(const Failure& why, Time at) {
    failure = why;
    failed_at = at;
    failing_since = std::min(failing_since, std::max(at, read_at()));
  }
};

}  // namespace runnerwatch::fleet

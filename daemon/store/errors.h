#pragma once

#include <stdexcept>

namespace runnerwatch::store {

// The daemon can't start on this state. Says why, and what to do.
struct Unusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// It may work a moment later: another process has the state, or the disk has faltered.
struct Unavailable : Unusable {
  using Unusable::Unusable;
};

// The file or a row is damaged in a way that SQLite doesn't report.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace runnerwatch::store

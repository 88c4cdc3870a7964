#pragma once

#include <stdexcept>

namespace runnerwatch::store {

// The daemon can't start on this state. Says why, and what to do.
struct Unusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Another daemon has the directory.
struct InUse : Unusable {
  using Unusable::Unusable;
};

// The file is damaged in a way that SQLite can't see.
struct BadRow : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace runnerwatch::store

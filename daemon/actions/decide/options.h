#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "github/api/options.h"

namespace runnerwatch::actions {

// The `actions` of the configuration. Each is off while it is empty.
struct Options {
  struct Rerun {
    std::vector<std::string> repos{"*"};  // Globs, as are the workflows.
    std::vector<std::string> workflows{"*"};
    int attempts = 2;
    int per_hour = 60;
  };
  struct Comment {
    std::vector<std::string> repos{"*"};
  };
  struct Drain {
    std::string group = "out-of-service";
    bool automatic = false;
    double max_share = 0.25;
  };
  struct Prune {
    Duration after = one_day;
  };

  github::Credential credential;
  bool dry_run = false;
  bool reads_first = true;  // A replay can't.
  std::optional<Rerun> rerun;
  std::optional<Comment> comment;
  std::optional<Drain> drain;
  std::optional<Prune> prune;
};

}  // namespace runnerwatch::actions

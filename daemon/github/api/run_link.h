#pragma once

#include <optional>
#include <string_view>

#include "fleet/facts/ids.h"

namespace runnerwatch::github {

// The run, job, pull request or commit to be explained. What is not given is 0.
struct Focus {
  fleet::Id run = 0;
  int attempt = 0;
  fleet::Id job = 0;
  fleet::Id pull = 0;
  std::string commit;

  bool operator==(const Focus&) const = default;
};

struct RunLink {
  std::string host;
  std::string repo;  // "acme/app"
  Focus focus;

  std::string address() const;
};

// The address of a run, an attempt, a job, a pull request or a commit, as people paste them from the web site or the
// API.
std::optional<RunLink> parse_run_link(std::string_view text);

}  // namespace runnerwatch::github

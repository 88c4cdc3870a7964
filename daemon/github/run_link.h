#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fleet/policy.h"

namespace runnerwatch::github {

struct RunLink {
  std::string host;
  std::string repo;  // "acme/app"
  fleet::Focus focus;
};

// The address of a run, an attempt or a job, as people paste them from the web site or the API.
std::optional<RunLink> parse_run_link(std::string_view text);

}  // namespace runnerwatch::github

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "http/message.h"

namespace runnerwatch::sim {

inline const std::string status_url = "https://status.test/api/v2/summary.json";

// GitHub's, in Statuspage's format. Something else than Actions is always in trouble.
struct StatusPage {
  http::Response answer(const http::Request& request);

  std::string actions = "operational";
  std::optional<http::Response> fault;
  std::vector<http::Request> requests;
};

}  // namespace runnerwatch::sim

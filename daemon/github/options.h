#pragma once

#include <string>

namespace runnerwatch::github {

struct Options {
  std::string api_url = "https://api.github.com";  // With no slash at its end.
  std::string token;
  double budget = 0.8;
  int max_requests_per_minute = 600;
};

}  // namespace runnerwatch::github

#pragma once

#include "http/message.h"

namespace runnerwatch::machines {

// What the first * of `runner` matches takes the place of the * in `machine`.
struct NameRule {
  std::string runner;
  std::string machine;

  bool operator==(const NameRule&) const = default;
};

struct Options {
  std::string url;  // Of Prometheus, with no slash at its end; empty if there is none.
  http::Headers headers;
  std::vector<NameRule> names;

  bool operator==(const Options&) const = default;
};

}  // namespace runnerwatch::machines

#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace runnerwatch::fleet {

// A release of the runner program, ordered by its numbers.
struct Version {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;

  std::string text() const;
  auto operator<=>(const Version&) const = default;
};

// "2.319.0" or "v2.319.0"
std::optional<Version> parse_version(std::string_view text);

// The version that follows the first `marker` in a longer text.
std::optional<Version> version_after(std::string_view text, std::string_view marker);

// The warning that a runner is out of date, which doesn't move the blame.
struct VersionWarning {
  Version running;
  Version latest;
};

}  // namespace runnerwatch::fleet

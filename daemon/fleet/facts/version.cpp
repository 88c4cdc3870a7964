#include "fleet/facts/version.h"

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::fleet {

std::string Version::text() const { return fmt::format("{}.{}.{}", major, minor, patch); }

std::optional<Version> parse_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::size_t first = text.find('.');
  const std::size_t last = text.rfind('.');
  if (first == last) return std::nullopt;
  const auto major = parse_number<unsigned>(text.substr(0, first));
  const auto minor = parse_number<unsigned>(text.substr(first + 1, last - first - 1));
  const auto patch = parse_number<unsigned>(text.substr(last + 1));
  if (!major || !minor || !patch) return std::nullopt;
  return Version{*major, *minor, *patch};
}

std::optional<Version> version_after(std::string_view text, std::string_view marker) {
  const std::size_t found = text.find(marker);
  if (found == std::string_view::npos) return std::nullopt;
  text.remove_prefix(found + marker.size());
  text = text.substr(0, text.find_first_not_of("v0123456789."));
  return parse_version(text.substr(0, text.find_last_not_of('.') + 1));
}

}  // namespace runnerwatch::fleet

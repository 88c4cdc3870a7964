#include "fleet/facts/labels.h"

#include <array>
#include <iterator>

#include <boost/container_hash/hash.hpp>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::fleet {

Labels::Labels(Names names) {
  for (std::string& name : names) name = lower(name);
  sort_unique(names);
  *this = of_sorted(std::move(names));
}

// Thousands of runners and jobs have a few different sets between them, so equal ones mostly share their room.
Labels Labels::of_sorted(Names names) {
  thread_local std::array<std::weak_ptr<const Names>, 251> recent;
  Labels labels;
  if (names.empty()) return labels;
  auto& known = recent.at(boost::hash_value(names) % recent.size());
  labels.names_ = known.lock();
  if (labels.names() != names) known = labels.names_ = std::make_shared<const Names>(std::move(names));
  return labels;
}

bool Labels::has(const std::string& name) const { return std::ranges::binary_search(names(), name); }

bool Labels::covers(const Labels& wanted) const { return std::ranges::includes(names(), wanted.names()); }

Labels Labels::without(const Labels& others) const {
  if (others.empty()) return *this;
  Names rest;
  std::ranges::set_difference(names(), others.names(), std::back_inserter(rest));
  return of_sorted(std::move(rest));
}

Labels Labels::with(const Labels& others) const {
  if (others.empty()) return *this;
  Names both;
  std::ranges::set_union(names(), others.names(), std::back_inserter(both));
  return of_sorted(std::move(both));
}

std::string Labels::joined() const {
  std::string text;
  for (const std::string& name : names()) {
    if (&name != &names().front()) text += ',';
    text += contains(name, ",") ? join(split(name, ','), "\\,") : name;
  }
  return text;
}

Labels Labels::parse(std::string_view joined) {
  std::vector<std::string> names;
  for (std::string& part : split(joined, ',')) {
    if (names.empty() || !names.back().ends_with('\\')) {
      names.push_back(std::move(part));
    } else {
      names.back().replace(names.back().size() - 1, 1, "," + part);
    }
  }
  return Labels(std::move(names));
}

bool is_given_by_the_runner_program(std::string_view label) {
  return holds(std::array{"self-hosted", "linux", "windows", "macos", "x64", "x86", "arm", "arm64"}, label);
}

System system_named_in(const Labels& labels) {
  if (labels.has("linux")) return System::gnu_linux;
  if (labels.has("macos") || labels.has("osx")) return System::macos;
  return labels.has("windows") ? System::windows : System::unknown;
}

}  // namespace runnerwatch::fleet

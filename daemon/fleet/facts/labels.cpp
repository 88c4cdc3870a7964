#include "fleet/facts/labels.h"

#include <array>
#include <iterator>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::fleet {

Labels::Labels(std::vector<std::string> names) : names_(std::move(names)) {
  for (std::string& name : names_) name = lower(name);
  sort_unique(names_);
}

bool Labels::has(const std::string& name) const { return std::ranges::binary_search(names_, name); }

bool Labels::covers(const Labels& wanted) const { return std::ranges::includes(names_, wanted.names_); }

Labels Labels::without(const Labels& others) const {
  Labels rest;
  std::ranges::set_difference(names_, others.names_, std::back_inserter(rest.names_));
  return rest;
}

Labels Labels::with(const Labels& others) const {
  Labels both;
  std::ranges::set_union(names_, others.names_, std::back_inserter(both.names_));
  return both;
}

std::string Labels::joined() const {
  std::string text;
  for (const std::string& name : names_) {
    if (&name != &names_.front()) text += ',';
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

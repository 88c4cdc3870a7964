#include "fleet/facts/larger_runners.h"

#include "base/text.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::size_t fewest_hex_digits = 8;
constexpr std::size_t most_larger_runners = 1000;

}  // namespace

std::optional<std::string> larger_runner_named_in(const std::string& machine) {
  const std::size_t mark = machine.find_last_not_of("0123456789abcdef");
  if (mark == std::string::npos || mark == 0 || machine[mark] != '_' || machine.size() - mark <= fewest_hex_digits)
    return std::nullopt;
  return lower(machine.substr(0, mark));
}

void note_larger_runner(Org& org, const std::string& name) {
  Labels& seen = org.hosted_labels_seen;
  if (!seen.has(name) && seen.names().size() < most_larger_runners) seen = seen.with(Labels({name}));
}

bool names_a_larger_runner(const Fleet& fleet, const Repo& repo, const Labels& labels) {
  const auto has_them = [&](const std::string& owner) {
    const Org& org = fleet.orgs.at(owner);
    return org.hosted_labels.covers(labels) || org.hosted_labels_seen.covers(labels);
  };
  return !labels.empty() && (has_them(repo.org_list) || std::ranges::any_of(fleet.policy.enterprises, has_them));
}

}  // namespace runnerwatch::fleet

#include "cli/pool_suggestions.h"

#include <boost/json/serialize.hpp>

namespace runnerwatch::cli {
namespace {

struct Suggestion {
  std::string name;
  std::string members;
  std::size_t runners = 0;
  std::pair<bool, std::size_t> narrowness;  // The first that matches wins, so the narrowest must lead.
};

}  // namespace

std::string yaml_text(const std::string& text) { return boost::json::serialize(boost::json::string(text)); }

std::string suggested_pools(const fleet::Overview& overview) {
  std::vector<Suggestion> all;
  for (const auto& [name, pool] : overview.pools) {
    // A configuration can't name a label that has a comma.
    if (pool.runners.empty() || overview.fleet.policy.rule_of(name) || contains(name.name, "\\,")) continue;
    if (overview.fleet.scale_sets.contains(name)) {
      all.push_back(
          {name.name, "runners: " + yaml_text(name.name + "-*"), pool.runners.size(), {true, name.name.size()}});
      continue;
    }
    const std::vector<std::string> labels = fleet::Labels::parse(name.name).names();
    std::vector<std::string> own = labels;
    std::erase_if(own, fleet::is_given_by_the_runner_program);
    const bool is_free = !own.empty() && std::ranges::count(all, join(own, "-"), &Suggestion::name) == 0;
    all.push_back({join(is_free ? own : labels, "-"),
                   fmt::format("labels: [{}]", join(list_of(labels, yaml_text), ", ")),
                   pool.runners.size(),
                   {false, labels.size()}});
  }
  std::ranges::stable_sort(all, std::greater{}, &Suggestion::narrowness);
  std::string text;
  for (const Suggestion& each : all)
    text += printable(fmt::format("  - {{name: {}, {}}}  # {}", yaml_text(each.name), each.members,
                                  count_of(each.runners, "runner"))) +
            "\n";
  return all.empty() ? "" : "pools:\n" + text;
}

}  // namespace runnerwatch::cli

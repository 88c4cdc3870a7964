#include "fleet/titles.h"

#include "base/collections.h"
#include "base/text.h"
#include "fleet/fleet.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::size_t longest_plain_name = 32;
constexpr std::size_t most_labels_in_a_title = 3;

using Counts = std::map<std::string_view, int>;

// One that no other pool has, or failing that the rarest.
std::string telling_labels(const Labels& labels, const Counts& pools_with) {
  std::vector<std::string> names = labels.names();
  const auto count = [&](const std::string& label) { return pools_with.contains(label) ? pools_with.at(label) : 1; };
  std::ranges::stable_sort(
      names, {}, [&](const auto& label) { return std::pair(is_given_by_the_runner_program(label), count(label)); });
  names.resize(count(names.front()) == 1 ? 1 : std::min(names.size(), most_labels_in_a_title));
  return Labels(std::move(names)).joined();
}

}  // namespace

void give_titles(Fleet& fleet, const std::string& scope) {
  std::map<std::string_view, Pool*> long_named;
  Counts pools_with;
  for (auto& [name, pool] : fleet.pools) {
    if (name.scope != scope || pool.offers.empty()) continue;
    if (name.name.size() > longest_plain_name && name.name == pool.offers.front().joined())
      long_named[name.name] = &pool;
  }
  if (long_named.empty()) return;
  std::map<std::string_view, std::vector<const Runner*>> staffs;
  std::set<std::string_view> staffed;
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (list.scope != scope) continue;
      staffed.insert(runner.pool);
      if (long_named.contains(runner.pool)) staffs[runner.pool].push_back(&runner);
    }
  }
  Counts titles;
  for (const auto& [name, pool] : fleet.pools) {
    if (name.scope != scope || pool.offers.empty()) continue;
    ++titles[name.name];
    if (!staffed.contains(name.name) && !pool.is_autoscaled()) continue;
    for (const std::string& label : pool.offers.front().names()) ++pools_with[label];
  }
  for (const auto& [name, staff] : staffs) {
    Pool& pool = *long_named.at(name);
    const bool is_one_machine = staff.size() == 1 && !staff.front()->ephemeral && !pool.is_autoscaled() &&
                                (!staff.front()->service.newcomer || staff.front()->service.reused);
    pool.title = is_one_machine ? staff.front()->name : telling_labels(pool.offers.front(), pools_with);
  }
  std::vector<Pool*> ambiguous;
  for (const auto& [_, pool] : long_named) ++titles[pool->title];
  for (const auto& [_, pool] : long_named) {
    if (titles[pool->title] > 1) ambiguous.push_back(pool);
  }
  for (Pool* pool : ambiguous) pool->title.clear();
}

const std::string& title_of(const Fleet& fleet, const ScopedName& pool) {
  const Pool* known = find_in(fleet.pools, pool);
  return known && !known->title.empty() ? known->title : pool.name;
}

}  // namespace runnerwatch::fleet

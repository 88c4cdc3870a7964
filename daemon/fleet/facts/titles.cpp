#include "fleet/facts/fleet.h"
#include "fleet/facts/pools.h"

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

using RunnersByPool = std::map<std::string_view, std::vector<const Runner*>>;

RunnersByPool runners_in(const Fleet& fleet, const std::string& scope) {
  RunnersByPool by_pool;
  for (const auto& [_, list] : fleet.lists) {
    if (list.scope != scope) continue;
    for (const auto& [name, runner] : list.runners) by_pool[runner.pool].push_back(&runner);
  }
  return by_pool;
}

std::string title_for(const Pool& pool, const std::vector<const Runner*>& runners, const Counts& pools_with) {
  const Runner& first = *runners.front();
  const bool is_one_machine = runners.size() == 1 && !first.ephemeral && !pool.is_autoscaled() &&
                              (!first.service.newcomer || first.service.reused);
  return is_one_machine ? first.name : telling_labels(pool.offers.front(), pools_with);
}

void clear_ambiguous_titles(const std::map<std::string_view, Pool*>& titled, Counts names) {
  for (const auto& [_, pool] : titled) ++names[pool->title];
  std::vector<Pool*> ambiguous;
  for (const auto& [_, pool] : titled) {
    if (names[pool->title] > 1) ambiguous.push_back(pool);
  }
  for (Pool* pool : ambiguous) pool->title.clear();
}

}  // namespace

void give_titles(Fleet& fleet, const std::string& scope) {
  std::map<std::string_view, Pool*> long_named;
  for (auto& [name, pool] : fleet.pools) {
    if (name.scope != scope || pool.offers.empty()) continue;
    if (name.name.size() > longest_plain_name && name.name == pool.offers.front().joined())
      long_named[name.name] = &pool;
  }
  if (long_named.empty()) return;
  const RunnersByPool by_pool = runners_in(fleet, scope);
  Counts names;
  Counts pools_with;
  for (const auto& [name, pool] : fleet.pools) {
    if (name.scope != scope || pool.offers.empty()) continue;
    ++names[name.name];
    if (!by_pool.contains(name.name) && !pool.is_autoscaled()) continue;
    for (const std::string& label : pool.offers.front().names()) ++pools_with[label];
  }
  for (const auto& [name, pool] : long_named) {
    if (const auto* runners = find_in(by_pool, name)) pool->title = title_for(*pool, *runners, pools_with);
  }
  clear_ambiguous_titles(long_named, std::move(names));
}

const std::string& title_of(const Fleet& fleet, const ScopedName& pool) {
  const Pool* known = find_in(fleet.pools, pool);
  return known && !known->title.empty() ? known->title : pool.name;
}

}  // namespace runnerwatch::fleet

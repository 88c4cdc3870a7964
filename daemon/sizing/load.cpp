#include "sizing/load.h"

#include "base/groups.h"

namespace runnerwatch::sizing {

std::vector<Places> sets_of_pools(std::size_t pools, const std::vector<Places>& queues) {
  Groups groups(pools);
  for (const Places& serving : queues) {
    for (const std::uint32_t pool : serving) groups.join(serving.front(), pool);
  }
  std::vector<Places> sets(pools);
  for (std::uint32_t pool = 0; pool < pools; ++pool) sets[groups.first_of(pool)].push_back(pool);
  std::erase(sets, Places());
  return sets;
}

}  // namespace runnerwatch::sizing

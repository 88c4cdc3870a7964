#include "detect/nearest_pool.h"

#include "base/collections.h"
#include "detect/parts.h"
#include "fleet/facts/pools.h"

namespace runnerwatch::detect {
namespace {

// The fewer labels it lacks the nearer it is, and then the closer those are to a misspelling of its own.
std::pair<std::size_t, std::size_t> distance(const fleet::Labels& lacks, const fleet::Labels& offer) {
  std::size_t edits = 0;
  for (const std::string& lacked : lacks.names()) {
    std::size_t least = lacked.size();
    for (const std::string& offered : offer.names()) least = std::min(least, edit_distance(lacked, offered));
    edits += least;
  }
  return {lacks.names().size(), edits};
}

}  // namespace

Clue nearest_pool(const Wait& wait) {
  std::pair<std::size_t, std::size_t> least;
  const fleet::Labels& wanted = wait.job.labels;
  const fleet::ScopedName* nearest = nullptr;
  fleet::Labels lacking = wanted;
  for (const auto& [name, pool] : wait.overview.pools) {
    const bool in_reach =
        std::ranges::any_of(pool.runners, [&](const fleet::RunnerView& view) { return holds(wait.lists, view.list); });
    if (!in_reach || !pool.pool) continue;
    for (const fleet::Labels& offer : pool.pool->offers) {
      fleet::Labels lacks = wanted.without(offer);
      if (lacks.empty() || (nearest && distance(lacks, offer) >= least)) continue;
      least = distance(lacks, offer);
      nearest = &name;
      lacking = std::move(lacks);
    }
  }
  for (const fleet::PoolEntry* pool : wait.pools) {
    if (wait.overview.pools.at(pool->first).runners.empty())
      return {Clue::Kind::pool_has_no_runner, fleet::title_of(wait.overview.fleet, pool->first)};
  }
  if (!nearest) return {.kind = Clue::Kind::repo_has_no_runner, .repo = wait.repo.name};
  return {Clue::Kind::nearest_pool, fleet::title_of(wait.overview.fleet, *nearest), lacking.names()};
}

}  // namespace runnerwatch::detect

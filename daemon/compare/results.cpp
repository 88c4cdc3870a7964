#include "compare/results.h"

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::compare {
namespace {

constexpr std::size_t most_kinds = 5000;

// The largest share that each kind may have, so that all together have no more than `room`.
std::size_t fair_share(std::vector<std::size_t> sizes, std::size_t room) {
  std::ranges::sort(sizes);
  for (std::size_t n = 0; n < sizes.size(); ++n) {
    const std::size_t share = room / (sizes.size() - n);
    if (sizes[n] > share) return std::max<std::size_t>(share, 1);
    room -= sizes[n];
  }
  return SIZE_MAX;
}

}  // namespace

RunnerKey key_of_runner(const std::string& scope, const std::string& name) { return stable_hash(scope + "\n" + name); }

PoolKey key_of_pool(const ScopedName& pool) { return static_cast<PoolKey>(key_of_runner(pool.scope, pool.name)); }

bool Results::add(KindKey key, std::int64_t repo, const std::string& name, const Result& result) {
  const auto [entry, is_new] = kinds_.try_emplace(key);
  if (is_new) entry->second = {key, repo, name};
  std::vector<Result>& results = entry->second.results;
  // Doubling would leave half of all this room empty.
  if (results.size() == results.capacity()) results.reserve(results.size() + results.size() / 8 + 1);
  // A job that is read again can have its times shifted by a better guess at GitHub's clock.
  const auto near = std::ranges::lower_bound(results, result.ended - 10min, {}, &Result::ended);
  const auto far = std::ranges::upper_bound(results, result.ended + 10min, {}, &Result::ended);
  if (const auto known = std::ranges::find(near, far, result.id, &Result::id); known != far) {
    if (result.outcome == known->outcome || result.outcome == Outcome::unread) return false;
    static_cast<Traits&>(*known) = result;
    return true;
  }
  const auto in_order = [](const Result& each) { return std::pair(each.ended, each.id); };
  results.insert(std::ranges::upper_bound(near, far, in_order(result), {}, in_order), result);
  ++size_;
  return true;
}

void Results::trim(Time now, std::size_t most) {
  keep_newest(kinds_, now - kept_for, most_kinds, [](const auto& entry) { return entry.second.results.back().ended; });
  const std::size_t share =
      fair_share(list_of(kinds_, [](const auto& entry) { return entry.second.results.size(); }), most);
  size_ = 0;
  for (auto& [_, kind] : kinds_) {
    std::vector<Result>& results = kind.results;
    const auto recent = std::ranges::upper_bound(results, now - kept_for, {}, &Result::ended);
    const auto fitting = results.end() - static_cast<std::ptrdiff_t>(std::min(share, results.size()));
    results.erase(results.begin(), std::max(recent, fitting));
    if (results.capacity() > results.size() + results.size() / 4) results.shrink_to_fit();
    size_ += results.size();
  }
}

}  // namespace runnerwatch::compare

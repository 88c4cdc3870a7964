#include "baseline/demand.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "base/text.h"

namespace runnerwatch::baseline {
namespace {

constexpr Duration span_of_demand = 7 * one_day;
constexpr std::size_t most_requests = 30'000;
// What an hour's own entry takes in memory, in requests.
constexpr std::size_t weight_of_an_hour = 12;

std::uint32_t whole_seconds(Duration duration) {
  return static_cast<std::uint32_t>(std::clamp<Duration>(duration, 0s, span_of_demand) / 1s);
}

}  // namespace

std::uint32_t number_of_queue(const ScopedName& queue) {
  return static_cast<std::uint32_t>(stable_hash(queue.scope + "\n" + queue.name));
}

void add_request(Demand& demand, const ScopedName& pool, const ScopedName& queue, Time queued, Duration wait,
                 Duration length, bool waited_in_a_fault) {
  const Time hour = std::chrono::floor<std::chrono::hours>(queued);
  demand[{pool, hour}].push_back({number_of_queue(queue), whole_seconds(queued - hour), whole_seconds(wait),
                                  whole_seconds(length), waited_in_a_fault});
}

void trim_demand(Demand& demand, Time now) {
  std::erase_if(demand, [&](const auto& hour) { return hour.first.second < now - span_of_demand; });
  std::map<ScopedName, std::size_t> weights;
  std::size_t total = 0;
  for (auto& [key, requests] : demand) {
    requests.shrink_to_fit();
    if (requests.empty()) continue;
    weights[key.first] += requests.size() + weight_of_an_hour;
    total += requests.size() + weight_of_an_hour;
  }
  std::priority_queue<std::pair<std::size_t, ScopedName>> heaviest;
  for (const auto& [pool, weight] : weights) heaviest.emplace(weight, pool);
  while (total > most_requests) {
    auto [weight, pool] = heaviest.top();
    heaviest.pop();
    auto oldest = demand.lower_bound({pool, Time::min()});
    while (oldest->second.empty()) oldest = demand.erase(oldest);
    const std::size_t freed = std::exchange(oldest->second, std::vector<Request>()).size() + weight_of_an_hour;
    total -= freed;
    if (weight > freed) heaviest.emplace(weight - freed, std::move(pool));
  }
}

}  // namespace runnerwatch::baseline

#include "sizing/advice.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/text.h"

namespace runnerwatch::sizing {
namespace {

using Kind = Advice::Kind;

constexpr Duration shortest_history = 20h;
// Each job is offered to each of its pools, in each of a hundred simulations or so.
constexpr std::size_t most_offers = 3'000'000;
constexpr std::size_t pools_tried_for_a_step = 4;
constexpr int most_steps = 60;

std::int64_t sum_of(const Sizes& sizes) { return std::reduce(sizes.begin(), sizes.end()); }

// Each set of pools as a load of its own.
std::vector<Load> divided(const Load& whole, const std::vector<Places>& sets) {
  std::vector<Load> loads(sets.size());
  std::vector<std::pair<std::size_t, std::uint32_t>> pools(whole.pools.size());
  for (std::size_t set = 0; set < sets.size(); ++set) {
    for (const std::uint32_t pool : sets[set]) {
      pools[pool] = {set, loads[set].pools.size()};
      loads[set].pools.push_back(whole.pools[pool]);
    }
  }
  std::vector<std::uint32_t> queues;
  for (const Places& serving : whole.queues) {
    auto& of_set = loads[pools[serving.at(0)].first].queues;
    queues.push_back(static_cast<std::uint32_t>(of_set.size()));
    Places& places = of_set.emplace_back();
    for (const std::uint32_t pool : serving) places.push_back(pools[pool].second);
  }
  for (const Job& job : whole.jobs) {
    const auto [set, first] = pools[whole.queues[job.queue].front()];
    // Its runner has lost those labels since.
    const std::uint32_t pool = pools[job.pool].first == set ? pools[job.pool].second : first;
    loads[set].jobs.push_back({job.queued, job.wait, job.length, queues[job.queue], pool, job.waited_in_a_fault});
  }
  return loads;
}

class Adviser {
 public:
  explicit Adviser(Load load) : simulation_(std::move(load)), pools_(simulation_.load().pools) {
    for (const Pool& pool : pools_) {
      now_.push_back(pool.runners);
      queue_wait_ = std::min(queue_wait_, pool.queue_wait);
      is_autoscaled_ = is_autoscaled_ || pool.is_autoscaled;
    }
  }

  Advice advice() {
    const Duration recorded = simulation_.recorded_p95();
    std::optional<Advice> lacking = lack();
    if (is_autoscaled_ && (recorded <= queue_wait_ || lacking)) return {.kind = Kind::autoscaled, .p95_now = recorded};
    if (lacking) return std::move(*lacking);
    const Duration replayed = simulation_.with(now_).p95;
    if (!size_explains_waits(replayed))
      return {.kind = Kind::waits_unexplained, .p95_wait = replayed, .p95_now = recorded};
    const bool is_as_recorded = is_between(recorded, replayed, replayed);
    p95_now_ = is_as_recorded ? recorded : replayed;
    // Where the simulation runs short of the record, it must run as short of the aim.
    const double shortness = std::min(to_seconds(replayed) / std::max(to_seconds(p95_now_), 1.0), 1.0);
    Advice made =
        p95_now_ > queue_wait_ ? more_runners(std::chrono::floor<Duration>(shortness * queue_wait_)) : fewer_runners();
    made.p95_now = p95_now_;
    made.is_as_recorded = is_as_recorded;
    return made;
  }

 private:
  // GitHub doesn't serve jobs in order, so a simulation is never exact.
  static bool is_between(Duration wait, Duration least, Duration most) {
    return wait >= least / 2 - 2min && wait <= 2 * most + 2min;
  }

  // Empty if there is enough to go by.
  std::optional<Advice> lack() const {
    const Load& load = simulation_.load();
    const auto ran = static_cast<std::size_t>(std::ranges::count_if(load.jobs, &Job::ran));
    const Duration span = load.jobs.empty() ? Duration{} : load.jobs.back().queued - load.jobs.front().queued;
    if (sum_of(now_) == 0) return Advice{Kind::no_runner};
    if (ran < fewest_jobs || span < shortest_history)
      return Advice{.kind = Kind::too_few_jobs, .jobs = ran, .span = span};
    std::size_t offers = 0;
    for (const Job& job : load.jobs) offers += load.queues[job.queue].size();
    return offers > most_offers ? std::optional(Advice{Kind::too_much_to_simulate}) : std::nullopt;
  }

  // The pools may have grown or shrunk on the way.
  bool size_explains_waits(Duration replayed) const {
    auto [fewest, most] = simulation_.sizes_in_use();
    for (std::size_t n = 0; n < now_.size(); ++n) most[n] = std::max(most[n], now_[n]);
    return is_between(simulation_.recorded_p95(), std::min(simulation_.with(most).p95, replayed),
                      std::max(simulation_.with(fewest).p95, replayed));
  }

  // The least size of one pool, up to the one that it has in `sizes`, with which the waits are within `aim`.
  std::int64_t least_size(Sizes sizes, std::size_t pool, std::int64_t from, Duration aim) const {
    const std::int64_t to = sizes[pool];
    return *std::ranges::partition_point(std::views::iota(std::min(from, to), to + 1), [&](std::int64_t size) {
      sizes[pool] = size;
      return size < to && simulation_.with(sizes).p95 > aim;
    });
  }

  // Adds to the pool where that spares the most waiting. Returns false if it spares none anywhere.
  bool take_a_step(Sizes& sizes, Simulation::Outcome& outcome) const {
    Places pools(sizes.size());
    std::iota(pools.begin(), pools.end(), 0);
    std::erase_if(pools, [&](std::uint32_t pool) { return sizes[pool] == 0; });
    std::ranges::stable_sort(pools, std::greater{}, [&](std::uint32_t pool) { return outcome.waited_for[pool]; });
    pools.resize(std::min(pools.size(), pools_tried_for_a_step));
    const Sizes before = sizes;
    for (const std::uint32_t pool : pools) {
      Sizes tried = before;
      tried[pool] += std::max<std::int64_t>(sum_of(before) / 8, 1);
      if (Simulation::Outcome then = simulation_.with(tried); then.total < outcome.total) {
        sizes = std::move(tried);
        outcome = std::move(then);
      }
    }
    return sizes != before;
  }

  Advice more_runners(Duration aim) const {
    Sizes sizes = now_;
    Simulation::Outcome outcome = simulation_.with(sizes);
    const Duration halved = outcome.p95 / 2;
    std::optional<std::pair<Sizes, Duration>> first_step;
    for (int step = 0; outcome.p95 > aim; ++step) {
      if (step == most_steps || !take_a_step(sizes, outcome)) return {Kind::never_enough};
      if (!first_step && outcome.p95 <= halved) first_step = {sizes, outcome.p95};
    }
    for (std::size_t pool = 0; pool < sizes.size(); ++pool) sizes[pool] = least_size(sizes, pool, now_[pool], aim);
    Advice made{Kind::add, sizes, simulation_.with(sizes).p95};
    if (first_step && sum_of(first_step->first) < sum_of(sizes))
      std::tie(made.first_step, made.p95_after_first_step) = *first_step;
    return made;
  }

  // Runners are given up only while the waits stay far from an alert.
  Advice fewer_runners() const {
    Sizes sizes = now_;
    for (std::size_t pool = 0; pool < sizes.size() && !is_autoscaled_; ++pool)
      sizes[pool] = least_size(sizes, pool, std::max<std::int64_t>(pools_[pool].min_online, 1), queue_wait_ / 5);
    if (sizes == now_) return {Kind::keep, now_, p95_now_};
    return {Kind::remove, sizes, simulation_.with(sizes).p95};
  }

  Simulation simulation_;
  const std::vector<Pool>& pools_;
  Sizes now_;
  Duration queue_wait_ = Duration::max();
  bool is_autoscaled_ = false;
  Duration p95_now_{};
};

}  // namespace

std::vector<Advice> advise(const Load& load) {
  const std::vector<Places> sets = sets_of_pools(load.pools.size(), load.queues);
  std::vector<Advice> all;
  for (Load& part : divided(load, sets)) {
    std::vector<Pool> pools = part.pools;
    Advice& advice = all.emplace_back(Adviser(std::move(part)).advice());
    advice.places = sets[all.size() - 1];
    advice.pools = std::move(pools);
  }
  return all;
}

}  // namespace runnerwatch::sizing

#include "sizing/advice.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::sizing {
namespace {

constexpr std::size_t fewest_jobs = 100;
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
    if (is_autoscaled_ && (recorded <= queue_wait_ || !lack().empty()))
      return {.text = "no advice: an autoscaler sets its size", .p95_now = recorded};
    if (std::string reason = lack(); !reason.empty()) return {.text = std::move(reason)};
    const Duration replayed = simulation_.with(now_).p95;
    if (!size_explains_waits(replayed)) {
      return {.text = fmt::format("no advice: its size doesn't explain its waits, whose 95th percentile is {} where {} "
                                  "would be expected. Look for outages, or for {}",
                                  describe(recorded), describe(replayed),
                                  is_autoscaled_ ? "a lack of capacity behind the autoscaler"
                                                 : "jobs of repositories that aren't watched"),
              .p95_now = recorded};
    }
    is_as_recorded_ = is_between(recorded, replayed, replayed);
    p95_now_ = is_as_recorded_ ? recorded : replayed;
    // Where the simulation runs short of the record, it must run as short of the aim.
    const double shortness = std::min(to_seconds(replayed) / std::max(to_seconds(p95_now_), 1.0), 1.0);
    Advice made =
        p95_now_ > queue_wait_ ? more_runners(std::chrono::floor<Duration>(shortness * queue_wait_)) : fewer_runners();
    made.p95_now = p95_now_;
    return made;
  }

 private:
  // GitHub doesn't serve jobs in order, so a simulation is never exact.
  static bool is_between(Duration wait, Duration least, Duration most) {
    return wait >= least / 2 - 2min && wait <= 2 * most + 2min;
  }

  std::string lack() const {
    const Load& load = simulation_.load();
    const auto ran = static_cast<std::size_t>(std::ranges::count_if(load.jobs, &Job::ran));
    const Duration span = load.jobs.empty() ? Duration{} : load.jobs.back().queued - load.jobs.front().queued;
    if (sum_of(now_) == 0) return "no advice: it has no runner now, and no autoscaler has been seen to start one";
    if (ran < fewest_jobs || span < shortest_history) {
      return fmt::format("no advice yet: it takes {} jobs over about a day, and has {} over {}", fewest_jobs, ran,
                         describe(span));
    }
    std::size_t offers = 0;
    for (const Job& job : load.jobs) offers += load.queues[job.queue].size();
    return offers > most_offers ? "no advice: too many pools and jobs share its queues" : "";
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
      if (step == most_steps || !take_a_step(sizes, outcome))
        return {.text = "no advice: its jobs would wait long with any number of runners"};
      if (!first_step && outcome.p95 <= halved) first_step = {sizes, outcome.p95};
    }
    for (std::size_t pool = 0; pool < sizes.size(); ++pool) sizes[pool] = least_size(sizes, pool, now_[pool], aim);
    Advice made{.runners = sizes, .p95_wait = simulation_.with(sizes).p95};
    made.text = fmt::format("with {}, the 95th percentile {} from {} to {}", change_to(sizes),
                            is_as_recorded_ ? "falls" : "would fall", describe(p95_now_), describe(made.p95_wait));
    if (first_step && sum_of(first_step->first) < sum_of(sizes))
      made.details.push_back(fmt::format("As a first step, {} would bring it to {}.", change_to(first_step->first),
                                         describe(first_step->second)));
    for (std::size_t pool = 0; pool < sizes.size(); ++pool) {
      if (sizes[pool] > now_[pool] && !pools_[pool].is_autoscaled)
        made.details.push_back(fmt::format("Add {} with the labels {}.", count_of(sizes[pool] - now_[pool], "runner"),
                                           pools_[pool].labels));
    }
    return made;
  }

  // Runners are given up only while the waits stay far from an alert.
  Advice fewer_runners() const {
    Sizes sizes = now_;
    for (std::size_t pool = 0; pool < sizes.size() && !is_autoscaled_; ++pool)
      sizes[pool] = least_size(sizes, pool, std::max<std::int64_t>(pools_[pool].min_online, 1), queue_wait_ / 5);
    if (sizes == now_) {
      return {.text = fmt::format("keep {} {}", pools_.size() == 1 ? "its" : "their", count_of(sum_of(now_), "runner")),
              .runners = now_,
              .p95_wait = p95_now_};
    }
    const Duration then = simulation_.with(sizes).p95;
    return {.text = fmt::format("with {}, the 95th percentile goes only from {} to {}", change_to(sizes),
                                describe(p95_now_), describe(then)),
            .runners = sizes,
            .p95_wait = then};
  }

  // "2 more than its 8", "3 more than their 4 (2 in big, 1 in small)"
  std::string change_to(const Sizes& sizes) const {
    const std::int64_t had = sum_of(now_);
    const std::int64_t change = sum_of(sizes) - had;
    if (pools_.size() == 1 && is_autoscaled_)
      return fmt::format("a limit of {} (it usually peaks at {})", sizes.front(), had);
    const std::string amount = fmt::format("{} {}", std::abs(change), change > 0 ? "more" : "fewer");
    if (pools_.size() == 1) return fmt::format("{} than its {}", amount, had);
    std::vector<std::string> parts;
    for (std::size_t pool = 0; pool < sizes.size(); ++pool) {
      if (sizes[pool] != now_[pool])
        parts.push_back(fmt::format("{} in {}", std::abs(sizes[pool] - now_[pool]), pools_[pool].title));
    }
    return fmt::format("{} than their {} ({})", amount, had, name_some(parts));
  }

  Simulation simulation_;
  const std::vector<Pool>& pools_;
  Sizes now_;
  Duration queue_wait_ = Duration::max();
  bool is_autoscaled_ = false;
  bool is_as_recorded_ = true;  // Else the pools have changed in size.
  Duration p95_now_{};
};

}  // namespace

std::vector<Advice> advise(const Load& load) {
  const std::vector<Places> sets = sets_of_pools(load.pools.size(), load.queues);
  std::vector<Advice> all;
  for (Load& part : divided(load, sets)) {
    all.push_back(Adviser(std::move(part)).advice());
    all.back().pools = sets[all.size() - 1];
  }
  return all;
}

}  // namespace runnerwatch::sizing

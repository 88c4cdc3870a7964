#include "baseline/waits.h"

namespace runnerwatch::baseline {
namespace {

constexpr int fewest_jobs = 20;
constexpr int days_in_a_week = 7;
// A shorter lull can be a job that the history lacks, such as an attempt that was run again.
constexpr Duration lull_of_an_outage = 30min;

struct Day {
  int jobs = 0;
  int overdue = 0;
  Duration longest{};
  std::vector<Duration> lulls;  // Of its autoscaler.
  std::vector<std::size_t> sizes;
  Time waited_until = long_ago;
};

// The past is filled in without its incidents, so an outage shows only as a wait beside runners that did nothing.
void add_unless_in_outage(Day& day, const HourOfWaits& hour, const Loads& loads, const Servers& servers) {
  const auto lull_below = [&](std::size_t level) {
    if (hour.overdue == 0) return Duration{};
    return longest_lull(loads, servers.pools, std::max<std::size_t>(level, 1), hour.longest_from,
                        hour.longest_from + hour.longest);
  };
  const Duration lull = lull_below(servers.are_autoscaled ? servers.usual_peak : (servers.usual_peak + 1) / 2);
  if (lull > (servers.are_autoscaled ? longest_provisioning : lull_of_an_outage)) return;
  day.jobs += hour.jobs;
  day.overdue += hour.overdue;
  day.longest = std::max(day.longest, hour.longest);
  // The waits of one lull can begin in several hours.
  if (!servers.are_autoscaled || hour.overdue == 0 || hour.longest_from < day.waited_until) return;
  day.lulls.push_back(lull);
  day.sizes.push_back(most_running(loads, servers.pools, hour.longest_from, hour.longest_from + hour.longest));
  day.waited_until = hour.longest_from + hour.longest;
}

}  // namespace

void add_wait(Waits& waits, const ScopedName& queue, Time queued, Duration wait, bool is_overdue) {
  const Time day = start_of_day(queued);
  HourOfWaits& hour = waits[{queue, day}][static_cast<std::uint16_t>((queued - day) / 1h)];
  ++hour.jobs;
  hour.overdue += is_overdue ? 1 : 0;
  if (wait <= hour.longest) return;
  hour.longest = wait;
  hour.longest_from = queued;
}

UsualWait usual_wait(const Waits& waits, const Loads& loads, const ScopedName& queue, const Servers& servers,
                     Time now) {
  UsualWait usual;
  std::vector<Duration> longest;
  std::vector<Duration> longest_lulls;
  std::vector<Duration> lulls(2);
  std::vector<std::size_t> sizes;
  int jobs = 0;
  Time first = never;
  for (const auto& [key, hours] : days_of(waits, queue) | std::views::reverse) {
    Day day;
    for (const auto& [number, hour] : hours) {
      const Time start = key.second + number * 1h;
      first = std::min(first, start);
      if (start + 1h <= now - too_recent) add_unless_in_outage(day, hour, loads, servers);
    }
    if (day.jobs == 0) continue;
    jobs += day.jobs;
    longest.push_back(day.longest);
    longest_lulls.push_back(day.lulls.empty() ? Duration{} : std::ranges::max(day.lulls));
    lulls.insert(lulls.end(), day.lulls.begin(), day.lulls.end());
    sizes.insert(sizes.end(), day.sizes.begin(), day.sizes.end());
    if (usual.days == days_in_a_week) continue;
    ++usual.days;
    usual.days_with_long_waits += 20 * day.overdue > day.jobs ? 1 : 0;
  }
  if (jobs < fewest_jobs || first > now - one_day) return usual;
  usual.longest = on_a_busy_day(std::move(longest));
  // What has happened once doesn't happen often.
  std::ranges::sort(lulls, std::greater{});
  usual.provisioning = std::min(on_a_busy_day(std::move(longest_lulls)), lulls[1]);
  std::ranges::sort(sizes);
  if (sizes.size() > 1) usual.size_when_full = sizes[sizes.size() / 5];
  return usual;
}

}  // namespace runnerwatch::baseline

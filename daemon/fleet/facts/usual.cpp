#include "fleet/facts/usual.h"

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

constexpr int times_the_usual_wait = 2;

}  // namespace

UsualQueue usual_of(const Fleet& fleet, const Job& job) {
  const std::string& scope = fleet.repo_of(job).scope;
  const UsualQueue* own = find_in(fleet.usual.queues, {scope, job.labels.joined()});
  UsualQueue usual = own ? *own : UsualQueue{};
  if (usual.longest || fleet.usual.longest_waits.empty()) return usual;
  for (const PoolEntry* pool : pools_serving(fleet, scope, job.labels)) {
    if (const Duration* longest = find_in(fleet.usual.longest_waits, pool->first))
      usual.longest = std::min(usual.longest.value_or(*longest), *longest);
  }
  return usual;
}

Duration unusual_wait(const Thresholds& thresholds, std::optional<Duration> usual) {
  const Duration limit =
      thresholds.busy_wait.value_or(times_the_usual_wait * usual.value_or(0s) + thresholds.queue_wait / 2);
  return std::max(thresholds.queue_wait, std::min(limit, wait_near_expiry));
}

Duration unusual_wait(const Fleet& fleet, const Job& job) {
  return unusual_wait(fleet.thresholds(job), usual_of(fleet, job).longest);
}

}  // namespace runnerwatch::fleet

#include "detect/machines.h"

namespace runnerwatch::detect {

void Machines::add(const fleet::Runner& runner) {
  systems.insert(runner.system == fleet::System::unknown ? fleet::system_named_in(runner.labels) : runner.system);
  are_autoscaled = are_autoscaled && runner.ephemeral;
}

void Machines::add(const fleet::Fleet& fleet, const fleet::Job& job) {
  if (const fleet::Runner* runner = fleet.runner_of(job)) return add(*runner);
  systems.insert(fleet::system_named_in(job.labels));
  are_autoscaled = are_autoscaled && job.runner_ephemeral;
}

}  // namespace runnerwatch::detect

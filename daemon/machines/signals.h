#pragma once

#include "fleet/facts/host_evidence.h"
#include "machines/identity.h"

namespace runnerwatch::machines {

// For every sign of trouble on the runners' machines, pods and nodes. A series of the answer has the label `signal`,
// and has points only where that sign holds.
void add_signal_queries(Queries& queries, const Directory& directory, const std::vector<NameRule>& rules,
                        const Range& range);

// That answer, by signal and by what it is about.
class Signals {
 public:
  explicit Signals(std::vector<Series> answer);

  std::vector<const Series*> on(std::string_view signal, const Target& target) const;
  // A pod, a node, or for the other targets of a scrape job, that job.
  std::vector<const Series*> on(std::string_view signal, const std::string& name) const {
    return on(signal, Target{name, ""});
  }

 private:
  std::multimap<std::pair<std::string, Target>, Series> series_;
};

struct LostRunner {
  const std::string& runner;
  std::string host_name;
  fleet::LossWindow window;
  const Location& location;
};

// The weightiest cause that shows on its own machine, at its own time.
std::optional<fleet::HostEvidence> infer(const LostRunner& lost, const Signals& signals, const Range& range);

}  // namespace runnerwatch::machines

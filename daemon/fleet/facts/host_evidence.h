#pragma once

#include <map>

#include "base/host_cause.h"
#include "fleet/facts/health.h"
#include "fleet/facts/ids.h"

// What the operator's Prometheus shows of the machines of lost runners.
namespace runnerwatch::fleet {

// When what stopped a runner can have happened.
struct LossWindow {
  Time from;
  Time likeliest;  // By then it had stopped.
  Time to;

  bool overlaps(const LossWindow& other) const { return from <= other.to && other.from <= to; }
};

// `job` is the one that it was running, if any.
LossWindow window_of_offline_runner(const Policy& policy, const ScopedName& pool, const Runner& runner, const Job* job);
LossWindow window_of_lost_job(const Policy& policy, const Job& job);

// What showed a cause. Its kind says which fields it uses, and text/machines.cpp has its sentence.
struct HostSign {
  // clang-format off
  enum class Kind {
    // Of the machine.
    silent, no_longer_scraped, process_killed, booted, clock_is_off, disk_is_full, service_is_stopped, reported,
    // Of the pod, on that node.
    node_is_lost, node_is_full, pod_evicted, container_killed,
    as_stored,  // An earlier format had only the sentence.
  };
  // clang-format on

  Kind kind = Kind::silent;
  std::string machine;
  std::string subject;  // The disk, service or container, or Kubernetes's reason.
  Time at;
  Duration skew{};
  bool no_other_answers = false;
  bool node_was_full = false;
};

struct HostEvidence {
  LossWindow window;
  HostCause cause = HostCause::host_down;
  HostSign sign;
  std::string node;  // Unless the machine is called as the runner is.
};

using HostEvidences = std::map<std::string, HostEvidence>;  // By the runner's name.

// Null if there is none for that time.
const HostEvidence* evidence_on(const HostEvidences& all, const std::string& runner, const LossWindow& window);

struct Prometheus {
  struct Coverage {
    std::size_t runners = 0;
    std::size_t matched = 0;
  };

  bool is_configured = false;
  Health health;
  std::map<std::string, Coverage> coverage;  // By scope.
};

}  // namespace runnerwatch::fleet

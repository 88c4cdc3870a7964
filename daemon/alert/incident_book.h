#pragma once

#include <map>
#include <random>
#include <vector>

#include "alert/incident.h"
#include "detect/detector.h"

namespace runnerwatch::alert {

// Turns findings into incidents that keep their identity from opening to resolution.
class IncidentBook {
 public:
  struct Changes {
    std::vector<const Incident*> opened;
    std::vector<Incident> resolved;
  };

  IncidentBook(Duration resolve_after, std::uint64_t seed);

  Changes update(const fleet::Survey& survey);

  // The most severe first, then the oldest.
  std::vector<const Incident*> open() const;

 private:
  const Incident* record(detect::Finding finding, Time now);
  bool settle(Incident& incident, const fleet::Survey& survey) const;

  Duration resolve_after_;
  std::mt19937_64 random_;
  std::map<detect::Key, Incident> incidents_;
};

}  // namespace runnerwatch::alert

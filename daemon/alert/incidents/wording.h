#pragma once

#include "detect/finding.h"
#include "fleet/facts/overview.h"

namespace runnerwatch::alert {

struct Link {
  std::string title;
  std::string url;
  std::string repo;  // That it names, if any.
};

// The words are stored with an incident, so that its history reads as it did. They are plain, and hold names just as
// GitHub gave them: each output makes them safe in its own way.
struct WordedFinding : detect::Finding {
  std::string title;    // A noun phrase that doesn't change while it lasts.
  std::string summary;  // One sentence that stands alone.
  std::string impact;
  std::vector<std::string> evidence;
  std::string advice;
  std::vector<Link> links;
};

struct WordedEnding : detect::Ending {
  std::string outcome;
};

// Both are in text/finding.h.
struct Wording {
  WordedFinding (*of_finding)(detect::Finding finding, const fleet::Overview& overview);
  WordedEnding (*of_ending)(detect::Ending ending, const WordedFinding& last, const fleet::Overview& overview);
};

}  // namespace runnerwatch::alert

#pragma once

#include <stdexcept>

#include <boost/json/value.hpp>

#include "alert/incidents/incident.h"

namespace runnerwatch::alert {

// Holds back the messages of the incidents that match all of its fields that aren't empty.
struct Silence {
  std::string id;
  std::string reason;
  Time starts;
  Time ends;
  std::string incident;
  std::string story;
  std::string kind;
  std::string scope;  // A glob, as are the pool and the runner.
  std::string pool;
  std::string runner;
  // How bad its one incident or story was when it was silenced.
  std::optional<detect::Severity> severity;
  std::size_t runners_named = 0;
  bool pool_was_down = false;

  std::string by;
};

using Silences = std::map<std::string, Silence>;  // By id.

// From a request such as {"for": "2h", "reason": "new disk", "runner": "dgx-*", "from": "12h"}. Throws
// std::invalid_argument.
Silence parse_silence(std::string_view request, Time now);
boost::json::object to_json(const Silence& silence);

// Several silences by runner may share an incident's runners between them.
bool is_silenced(const Incident& incident, const Silences& silences, Time now);
bool has_a_silence_of_its_own(const std::string& runner, const detect::Finding& finding, const Silences& silences,
                              Time now);
// Where others remain, so that the alert about those doesn't name a machine that is being worked on.
void leave_out_silenced_runners(detect::Finding& finding, const Silences& silences, Time now);

// Whether the incident or story that it names has become worse. The first call notes how bad that is.
bool is_outgrown(Silence& silence, const std::vector<const Incident*>& open);

}  // namespace runnerwatch::alert

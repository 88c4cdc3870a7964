#pragma once

#include <map>
#include <string>
#include <vector>

namespace runnerwatch::crashes {

// A message that a receiver accepted.
struct Heard {
  int life = 0;  // Which start of the daemon sent it.
  std::string incident;
  std::string event;
  std::string delivery_id;  // Empty where the receiver is given none.
  std::string body;
};

struct Audit {
  std::size_t events = 0;
  std::size_t repeats = 0;  // Of deliveries that were in flight at a kill.
  std::vector<std::string> errors;
};

// Each of the incidents must have been heard from its firing to its end, in order and once. Only the last `in_flight`
// messages of a life may come again.
Audit audit(std::vector<Heard> heard, const std::vector<std::string>& incidents, std::size_t in_flight);

}  // namespace runnerwatch::crashes

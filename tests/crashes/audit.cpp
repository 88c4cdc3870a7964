#include "crashes/audit.h"

#include <fmt/format.h>

#include "base/collections.h"

namespace runnerwatch::crashes {
namespace {

bool is_same_delivery(const Heard& earlier, const Heard& later) {
  if (!later.delivery_id.empty()) return earlier.delivery_id == later.delivery_id;
  return earlier.event == later.event && later.event != "updated";
}

int number_of(const Heard& message) {
  return message.delivery_id.empty() ? 0 : std::stoi(message.delivery_id.substr(message.delivery_id.rfind('-') + 1));
}

std::string fault_of_repeat(const std::vector<Heard>& heard, const Heard& earlier, const Heard& repeat,
                            std::size_t in_flight) {
  if (earlier.life == repeat.life) return "was repeated with no kill in between";
  if (!repeat.delivery_id.empty() && earlier.body != repeat.body) return "was repeated with another body";
  // With several under way, a slow one can be overtaken by any number, but not by one of its own incident.
  const bool was_last = &earlier == &heard.back() || (&earlier + 1)->life != earlier.life;
  return was_last || in_flight > 1 ? "" : "was repeated though it was not in flight";
}

std::string fault_of_order(const Heard* earlier, const Heard& message) {
  if (!earlier) return message.event == "firing" ? "" : "came before any firing";
  const bool follows =
      earlier->event != "resolved" && message.event != "firing" && number_of(message) >= number_of(*earlier);
  return follows ? "" : "came after " + earlier->event;
}

}  // namespace

Audit audit(std::vector<Heard> heard, const std::vector<std::string>& incidents, std::size_t in_flight) {
  std::ranges::stable_sort(heard, {}, &Heard::life);
  Audit result;
  std::map<std::string, const Heard*> latest;
  std::map<int, std::size_t> repeated_from_life;
  for (const Heard& message : heard) {
    const Heard* earlier = latest[message.incident];
    const bool repeats = earlier && is_same_delivery(*earlier, message);
    ++(repeats ? result.repeats : result.events);
    std::string fault =
        repeats ? fault_of_repeat(heard, *earlier, message, in_flight) : fault_of_order(earlier, message);
    if (repeats && ++repeated_from_life[earlier->life] > in_flight) fault = "is one repeat more than can be in flight";
    if (!holds(incidents, message.incident)) fault = "is about no injected fault";
    if (!fault.empty())
      result.errors.push_back(
          fmt::format("{} of {}, in round {}, {}", message.event, message.incident, message.life, fault));
    latest[message.incident] = &message;
  }
  for (const std::string& incident : incidents) {
    if (!latest[incident] || latest[incident]->event != "resolved")
      result.errors.push_back(fmt::format("{} of {} was lost", latest[incident] ? "the end" : "all", incident));
  }
  return result;
}

}  // namespace runnerwatch::crashes

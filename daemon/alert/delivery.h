#pragma once

#include <string>

#include "alert/incident.h"

namespace runnerwatch::alert {

// A `refresh` tells nobody anything. It brings what a receiver shows of an incident up to date.
enum class Event { firing, updated, reminder, refresh, resolved };

std::string_view name_of(Event event);

struct Delivery {
  std::string id;
  Event event = Event::firing;
  Incident incident;  // As it was then.
  bool severity_rose = false;
};

// What webhooks and commands are given.
boost::json::object to_json(const Delivery& delivery);

}  // namespace runnerwatch::alert

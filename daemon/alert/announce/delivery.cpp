#include "alert/announce/delivery.h"

#include <boost/json/value.hpp>

namespace runnerwatch::alert {

std::string_view name_of(Event event) {
  constexpr std::array names{"firing", "updated", "reminder", "refresh", "resolved"};
  return names.at(static_cast<std::size_t>(event));
}

const detect::Key& key_of(const Delivery& delivery) {
  return delivery.story ? delivery.story->key : delivery.incident.finding.key;
}

boost::json::object to_json(const Delivery& delivery) {
  return {{"version", 1},
          {"delivery_id", delivery.id},
          {"event", name_of(delivery.event)},
          {"incident", to_json(delivery.incident)}};
}

}  // namespace runnerwatch::alert

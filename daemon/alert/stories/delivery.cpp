#include "alert/stories/delivery.h"

#include <boost/json/value.hpp>

namespace runnerwatch::alert {

const detect::Key& key_of(const Delivery& delivery) {
  return delivery.story ? delivery.story->key : delivery.incident.finding.key;
}

boost::json::object to_json(const Delivery& delivery) {
  if (const WordedFinding& week = delivery.incident.finding; delivery.event == Event::summary)
    return {{"version", 1},
            {"delivery_id", delivery.id},
            {"event", "summary"},
            {"title", week.title},
            {"headlines", boost::json::array(week.evidence.begin(), week.evidence.end())}};
  return {{"version", 1},
          {"delivery_id", delivery.id},
          {"event", name_of(delivery.event)},
          {"incident", to_json(delivery.incident)}};
}

}  // namespace runnerwatch::alert

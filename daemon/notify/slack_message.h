#pragma once

#include <boost/json/object.hpp>

#include "notify/receiver.h"

namespace runnerwatch::notify {

// The details are a line for each of a story's incidents.
enum class SlackPart { whole, without_details, details };

boost::json::object slack_message(const alert::Delivery& delivery, const SlackOptions& options, Time now,
                                  SlackPart part = SlackPart::whole);

// One message for many stories, with the latest news of each.
boost::json::object slack_digest(const Batch& batch, const SlackOptions& options);

}  // namespace runnerwatch::notify

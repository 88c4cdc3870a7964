#pragma once

#include <boost/json/object.hpp>

#include "notify/receiver.h"

namespace runnerwatch::notify {

boost::json::object slack_message(const alert::Delivery& delivery, const SlackOptions& options, Time now);

// One message for many incidents, with the latest news of each.
boost::json::object slack_digest(const Batch& batch, const SlackOptions& options);

}  // namespace runnerwatch::notify

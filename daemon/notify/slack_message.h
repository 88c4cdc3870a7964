#pragma once

#include <boost/json/object.hpp>

#include "alert/announcer.h"

namespace runnerwatch::notify {

// Block Kit for one event, within Slack's limits. Names go only into plain text, where markup and mentions do nothing.
boost::json::object slack_message(const alert::Delivery& delivery, Time now);

}  // namespace runnerwatch::notify

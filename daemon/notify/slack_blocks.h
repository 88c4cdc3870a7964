#pragma once

#include <boost/json/value.hpp>

#include "alert/announce/delivery.h"
#include "notify/options.h"

// Pieces of Block Kit, within Slack's limits. Names go only into plain text, where markup and mentions do nothing.
namespace runnerwatch::notify::slack {

std::string escaped(std::string_view text);

boost::json::object header(std::string_view text);
boost::json::object plain_section(std::string_view text);
boost::json::object marked_up_section(std::string_view markup);
boost::json::object footer(std::string_view text);

// `notice` is what a phone's lock screen shows.
boost::json::object message(std::string_view notice, boost::json::array blocks);

// "🔴 Critical, updated"
std::string badge(const alert::Delivery& delivery);

// Markup for a command to paste, which silences what `flags` match.
std::string silence_command(const SlackOptions& options, std::string_view flags);

}  // namespace runnerwatch::notify::slack

#pragma once

#include <string>

#include <boost/json/value.hpp>

// What Slack makes of a message.
namespace runnerwatch::sim {

std::size_t characters(const boost::json::value& text);

// Why Slack would refuse the message; empty if it wouldn't.
std::string slack_objection(const boost::json::value& message);

// What a reader sees of it, a block to a line.
std::string as_read(const boost::json::value& message);

// The frame of Socket Mode for a press of the message's button whose label begins so.
std::string press_of(const boost::json::value& message, std::string_view label, const std::string& user_id);

}  // namespace runnerwatch::sim

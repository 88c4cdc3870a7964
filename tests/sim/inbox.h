#pragma once

#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "http/message.h"

namespace runnerwatch::sim {

// A simulated receiver: Slack's incoming webhook, or anyone's endpoint for JSON.
class Inbox {
 public:
  enum class Kind { slack, webhook };

  struct Attempt {
    Time at;
    http::Request request;
  };

  struct Message {
    Time at;
    boost::json::value body;
  };

  explicit Inbox(Kind kind) : kind_(kind) {}

  http::Response answer(const http::Request& request, Time now);

  // The incidents of a webhook's events of this kind.
  std::vector<boost::json::value> incidents(std::string_view event, std::string_view kind) const;

  std::optional<http::Response> fault;
  std::vector<Attempt> attempts;
  std::vector<Message> messages;  // Those that it accepted.

 private:
  Kind kind_;
};

// Why Slack would refuse the message; empty if it wouldn't.
std::string slack_objection(const boost::json::value& message);

// What a reader sees of a Slack message, a block to a line.
std::string as_read(const boost::json::value& message);

}  // namespace runnerwatch::sim

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "http/message.h"
#include "sim/slack.h"

namespace runnerwatch::sim {

inline const std::string slack_token = "xoxb-simulated-0123456789";
inline const std::string slack_app_token = "xapp-simulated-0123456789";
inline const std::string routing_key = "0123456789abcdef0123456789abcdef";

// A simulated receiver, which refuses what the real one would. A `webhook` is anyone's endpoint for JSON.
class Inbox {
 public:
  enum class Kind { slack, slack_bot, pagerduty, webhook };

  struct Attempt {
    Time at;
    http::Request request;
  };

  struct Message {
    Time at;
    boost::json::value body;
    std::string url;
  };

  explicit Inbox(Kind kind) : kind_(kind) {}

  http::Response answer(const http::Request& request, Time now);

  // The incidents of a webhook's events of this kind.
  std::vector<boost::json::value> incidents(std::string_view event, std::string_view kind) const;

  std::optional<http::Response> fault;
  std::vector<Attempt> attempts;
  std::vector<Message> messages;  // Those that it accepted.
  // For a bot: each message that is in the channel or a thread, as last edited, by its `ts`.
  std::map<std::string, boost::json::value> shown;
  std::vector<std::string> asides;  // What only one user was shown.
  std::string socket_url;
  int tickets = 0;

 private:
  http::Response answer_as_slack(const boost::json::value& body, Time now) const;
  http::Response answer_as_bot(const http::Request& request, const boost::json::value& body, Time now);
  http::Response answer_as_pagerduty(const http::Request& request, const boost::json::value& body, Time now) const;

  Kind kind_;
};

}  // namespace runnerwatch::sim

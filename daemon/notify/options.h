#pragma once

#include <string>
#include <variant>
#include <vector>

#include "alert/match.h"

namespace runnerwatch::notify {

struct SlackOptions {
  std::string webhook_url;  // Or else the token and the channel.
  std::string token;
  std::string channel;
  std::string api_url = "https://slack.com/api";
  // What comes before and after a silence's own flags, for the command to reach this daemon.
  std::string silence_command = "runnerwatch silence add";
  std::string silence_flags;
};

struct WebhookOptions {
  std::string url;
  std::string secret;  // Empty for no signature.
};

struct AlertmanagerOptions {
  std::vector<std::string> urls;
  Duration resend_every = 1min;
};

struct PagerDutyOptions {
  std::string routing_key;
  std::string url = "https://events.pagerduty.com/v2/enqueue";
};

struct ExecOptions {
  std::vector<std::string> command;
  Duration timeout = 30s;
  int max_running = 4;
  int max_attempts = 8;
};

struct ReceiverOptions {
  using Kind = std::variant<SlackOptions, WebhookOptions, AlertmanagerOptions, PagerDutyOptions, ExecOptions>;

  std::string name;
  alert::Route route;
  Kind kind;
};

}  // namespace runnerwatch::notify

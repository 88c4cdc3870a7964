#pragma once

#include "alert/incidents/route.h"
#include "http/message.h"
#include "text/command_line.h"

namespace runnerwatch::notify {

class Receiver;

// What each kind's `make` gives, in that kind's file: one for each instance, which has a queue of its own.
using Receivers = std::vector<std::shared_ptr<Receiver>>;

// Those that a message offers, beside acknowledging and silencing.
struct Buttons {
  std::string receiver;
  bool may_rerun = false;
  bool may_drain = false;
};

struct SlackOptions {
  std::string webhook_url;  // Or else the token and the channel.
  std::string token;
  std::string channel;
  std::string api_url = "https://slack.com/api";
  text::CommandLine commands;

  // With it, messages have buttons for these user ids.
  std::string app_token;
  std::vector<std::string> operators;
  Buttons buttons;

  Receivers make() const;
};

struct TeamsOptions {
  std::string webhook_url;
  text::CommandLine commands;

  Receivers make() const;
};

struct WebhookOptions {
  std::string url;
  std::string secret;  // Empty for no signature.
  http::Headers headers;

  Receivers make() const;
};

struct AlertmanagerOptions {
  std::vector<std::string> urls;
  Duration resend_every = 1min;
  http::Headers headers;

  Receivers make() const;
};

struct PagerDutyOptions {
  std::string routing_key;
  std::string url = "https://events.pagerduty.com/v2/enqueue";

  Receivers make() const;
};

struct ExecOptions {
  std::vector<std::string> command;
  Duration timeout = 30s;
  int max_running = 4;
  int max_attempts = 8;

  Receivers make() const;
};

struct ReceiverOptions {
  using Kind =
      std::variant<SlackOptions, WebhookOptions, AlertmanagerOptions, PagerDutyOptions, ExecOptions, TeamsOptions>;

  std::string name;
  alert::Route route;
  Kind kind;
  bool wants_summary = false;

  Receivers make() const {
    return std::visit([](const auto& options) { return options.make(); }, kind);
  }
};

}  // namespace runnerwatch::notify

#pragma once

#include "fleet/facts/health.h"
#include "github/api/options.h"
#include "github/api/read.h"
#include "http/message.h"

namespace runnerwatch::github {

// Finds an App's installation on one account, and keeps a token for it. It has no socket.
class AppLogin {
 public:
  AppLogin(std::string api_url, App app, std::string account);

  // When `request` should next be called.
  Time due_at() const { return in_flight_ ? never : due_at_; }
  http::Request request(Time now, Duration github_clock_lead);
  Endpoint endpoint() const { return installation_ == 0 ? Endpoint::installations : Endpoint::access_token; }
  // A failure is tried again after `interval`, with back-off.
  void take(const http::Result& result, Time now, Duration github_clock_lead, Duration interval);

  bool has_token(Time now) const { return now < expires_; }
  const std::string& token() const { return token_; }
  // GitHub refuses it before its time. Returns whether a new one is worth trying.
  bool discard_token(Time now);
  // Of the last attempt.
  const std::optional<fleet::Failure>& failure() const { return failure_; }

 private:
  std::string path() const;
  std::optional<fleet::Failure> take_reply(const http::Response& response, Time now, Duration github_clock_lead);

  std::string api_url_;
  App app_;
  std::string account_;
  int page_ = 1;
  fleet::Id installation_ = 0;
  std::string token_;
  Time expires_ = long_ago;
  Time discarded_at_ = long_ago;
  Time due_at_ = long_ago;
  bool in_flight_ = false;
  Duration signed_with_lead_{};
  int failures_ = 0;
  std::optional<fleet::Failure> failure_;
};

}  // namespace runnerwatch::github

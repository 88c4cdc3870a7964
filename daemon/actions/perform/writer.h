#pragma once

#include <deque>

#include <boost/json/value.hpp>

#include "github/api/app_login.h"

namespace runnerwatch::actions {

struct Reply {
  int status = 0;  // 0 if none came.
  boost::json::value body;
  std::string error;          // Empty for a success.
  bool was_not_sent = false;  // Nor taken up, as at a rate limit.
  bool lacks_permission = false;

  bool may_pass() const { return status == 0 || status >= 500 || was_not_sent; }
};

struct Calls {
  std::vector<http::Call> reads;
  // None may be sent before the ledger has been stored.
  std::vector<http::Call> writes;
};

// Makes one request at a time with the credential that may write, within GitHub's limits on creating content.
class Writer {
 public:
  using Then = std::function<void(const Reply& reply, Time now)>;

  void configure(const std::string& api_url, const github::Credential& credential, Duration interval);
  void count_write(Time at) { writes_.push_back(at); }

  // `account` is the one whose installation an App is to use.
  void request(const std::string& account, http::Request request, Then then);
  // Also one that is under way.
  void forget_request();
  void advance(Time now, Duration github_clock_lead, Calls& calls);
  Time next_wake() const;
  // So that what was read for a write is still fresh when it is made.
  Time next_write() const;
  bool is_an_app() const { return credential_.app.has_value(); }

 private:
  struct Pending {
    std::string account;
    http::Request request;
    Then then;
  };

  // Empty while an App is logging in.
  std::optional<std::string> token_for(Time now, Duration github_clock_lead, Calls& calls);
  Reply reply_in(const http::Result& result, const std::string& token, Time now);

  std::string api_url_;
  github::Credential credential_;
  Duration interval_{};
  std::map<std::string, std::shared_ptr<github::AppLogin>> logins_;  // By account.
  std::optional<Pending> pending_;
  bool is_logging_in_ = false;
  int forgotten_ = 0;
  std::deque<Time> writes_;
  Time paused_until_ = long_ago;
};

}  // namespace runnerwatch::actions

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "core/monitor.h"
#include "sim/github.h"
#include "sim/inbox.h"
#include "sim/status_page.h"
#include "store/store.h"
#include "web/access.h"

namespace runnerwatch::test {

inline const notify::SlackOptions slack_bot{
    .token = sim::slack_token, .channel = "#ci", .api_url = "https://bot.test/api"};
inline const notify::PagerDutyOptions pagerduty{sim::routing_key, "https://pager.test/v2/enqueue"};

inline const http::Headers as_admin{{"Authorization", "Bearer admin"}};

// The real decoder, planner, detectors and alerting against the simulator, in virtual time, with default settings.
class Scenario {
 public:
  explicit Scenario(Time start = *parse_iso_time("2026-03-02T09:00:00Z"));

  // The first call starts the monitor, with `options` as they are then.
  void run_for(Duration duration);
  // How long it took; `limit` if it never came true.
  Duration run_until(const std::function<bool()>& condition, Duration limit);
  // How long it took for an incident of this kind to be open.
  Duration time_to(std::string_view kind, Duration limit = 1h);

  // As kill -9 would. The next `run_for` starts another monitor.
  void crash(Duration down_for = 5s);
  void reload() { monitor_->reconfigure(options); }

  // A webhook, signed. Returns the reply's status.
  int deliver(const std::string& payload);
  std::string event_for(const sim::Job& job) const;

  http::Response respond(const http::Request& request) const;
  // With the admin token.
  http::Response ask(const std::string& method, const std::string& path, const std::string& body = "");
  std::string get(const std::string& path) const;
  int status_of(const std::string& path) const;
  // Those that are open, of one kind or of all.
  std::vector<boost::json::value> incidents(std::string_view kind = "") const;
  // Throws unless exactly one is open.
  boost::json::value incident(std::string_view kind) const;
  core::Monitor& monitor() const { return *monitor_; }

  sim::World world;
  sim::GitHub github;
  sim::Inbox slack{sim::Inbox::Kind::slack};
  sim::Inbox hook{sim::Inbox::Kind::webhook};
  sim::Inbox bot{sim::Inbox::Kind::slack_bot};
  sim::Inbox pager{sim::Inbox::Kind::pagerduty};
  std::vector<Command> commands;  // Those that were started. The test ends them.
  sim::StatusPage status_page;
  std::function<http::Response(const http::Request&)> prometheus;
  core::Options options;
  web::Access access{"admin"};
  mutable web::LoginCodes login_codes;
  std::filesystem::path state_file;  // Without one, nothing is stored.
  Duration keep_history = 30 * one_day;
  Duration between_saves{};  // To play weeks in seconds. A crash then saves first.
  Duration latency = 250ms;
  Duration github_clock_lead{};
  std::map<std::string_view, std::size_t> charged_by_reason;

 private:
  void step();
  void save_routinely() const;
  void send(http::Call call, const std::function<http::Response(const http::Request&)>& server);

  sim::Inbox& inbox_at(const std::string& url);

  Time now_;
  mutable Time save_at_ = never;
  std::uint64_t starts_ = 0;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<core::Monitor> monitor_;
  std::multimap<Time, std::function<void()>> replies_;
};

// Every kind, with the simulator's token for writing. No drain is automatic.
void allow_actions(core::Options& options);

}  // namespace runnerwatch::test

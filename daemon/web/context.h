#pragma once

#include "core/archive.h"
#include "core/monitor.h"
#include "web/access.h"

namespace runnerwatch::web {

using WebhookCounts = std::map<std::string_view, std::uint64_t>;  // By result.

// How things go around the monitor. Each text is empty if nothing has gone wrong.
struct DaemonHealth {
  std::string store_error;
  std::string set_aside;  // Where what was damaged of the state is kept.
  std::string reload_error;
  std::string buttons_error;
  Duration longest_stall{};
  Duration longest_stall_by_request{};
  WebhookCounts webhooks;
};

// What a request is answered from.
struct Context {
  core::Monitor& monitor;
  const DaemonHealth& health;
  const Access& access;
  LoginCodes& login_codes;
  std::function<void()> commit;         // Acts on a change, and stores it before it is confirmed.
  std::function<void()> store_history;  // Someone is about to read it.
  Time now;
  std::shared_ptr<const core::Archive> history;  // Null if none is kept.
  Duration keep_history = 30 * one_day;
  std::function<std::vector<prometheus::MetricFamily>()> process_metrics;  // May be empty.
  std::string user;                                                        // Who asks, if they have logged in.
};

}  // namespace runnerwatch::web

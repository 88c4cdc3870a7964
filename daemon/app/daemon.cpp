#include "app/daemon.h"

#include <csignal>
#include <cstring>
#include <thread>

#include <spdlog/spdlog.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "app/driver.h"
#include "app/logging.h"
#include "app/process_metrics.h"
#include "base/build_info.h"
#include "base/text.h"
#include "net/server.h"
#include "web/routes.h"

namespace runnerwatch::app {
namespace {

namespace fs = std::filesystem;

void prepare_state_dir(const fs::path& directory) {
  constexpr std::string_view remedy = "choose another with state_dir or --state-dir";
  if (directory.empty()) throw StateDirError(fmt::format("HOME isn't set, so there is no state directory; {}", remedy));
  std::error_code error;
  if (fs::create_directories(directory, error)) fs::permissions(directory, fs::perms::owner_all, error);
  if (!error && access(directory.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw StateDirError(
        fmt::format("can't write to the state directory {}: {}; {}", directory.string(), error.message(), remedy));
  }
}

// From the loop itself, so that systemd notices if it stops turning.
void feed_watchdog(net::Timer& timer) {
  std::uint64_t microseconds = 0;
  if (sd_watchdog_enabled(0, &microseconds) <= 0) return;
  sd_notify(0, "WATCHDOG=1");
  timer.after(std::chrono::ceil<Duration>(std::chrono::microseconds(microseconds / 2)),
              [&timer] { feed_watchdog(timer); });
}

void log_start(const config::Config& config) {
  spdlog::info("runnerwatch {} is watching {} through {}; metrics are at http://{}/metrics", program_version(),
               name_some(config.monitor.policy.watched(), 20), config.monitor.github.api_url, config.listen.text());
  if (config.monitor.receivers.empty()) {
    spdlog::warn("no alert will be sent; set SLACK_WEBHOOK_URL, or alerts.receivers in the configuration");
  }
}

void log_stop(const core::Monitor& monitor) {
  spdlog::info("stopping");
  for (const auto& [_, outbox] : monitor.audiences()) {
    if (outbox.pending() > 0) spdlog::warn("{} for {} not sent", count_of(outbox.pending(), "message"), outbox.name());
  }
}

// A name look-up can't be cancelled, and closing the loop would wait for it.
void exit_soon_regardless() {
  std::thread([] {
    std::this_thread::sleep_for(3s);
    std::_Exit(0);
  }).detach();
}

}  // namespace

void run_daemon(const config::Config& config) {
  prepare_state_dir(config.state_dir);
  start_logging();
  net::Loop loop;
  loop.on_signals({SIGTERM, SIGINT, SIGHUP, SIGPIPE}, [&](int number) {
    if (number == SIGHUP) spdlog::warn("SIGHUP is ignored; restart runnerwatch to apply a changed configuration");
    if (number == SIGTERM || number == SIGINT) loop.stop();
  });
  const Driver driver(loop, config);
  const ProcessMetrics process(loop.now());
  const net::Server server(loop, config.listen, [&](const http::Request& request) {
    return web::respond(request, driver.monitor(), process, loop.now());
  });
  log_start(config);
  sd_notify(0, "READY=1");
  net::Timer watchdog(loop);
  feed_watchdog(watchdog);

  loop.run();
  sd_notify(0, "STOPPING=1");
  log_stop(driver.monitor());
  exit_soon_regardless();
}

}  // namespace runnerwatch::app

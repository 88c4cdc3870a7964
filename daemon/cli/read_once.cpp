#include "cli/read_once.h"

#include <fmt/format.h>

#include "app/driver.h"
#include "app/logging.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {

int read_once(config::Config config, const github::Plan& plan,
              const std::function<int(core::Monitor&, Time now)>& report,
              const std::function<void(core::Monitor&)>& after_each_step) {
  app::stop_logging();
  config.monitor.plan = plan;
  config.monitor.policy.patience = {};
  config.monitor.receivers.clear();
  config.monitor.heartbeat_url.clear();

  net::Loop loop;
  Progress progress;
  app::Driver driver(loop, config, {}, [&](core::Monitor& monitor, core::Unsaved) {
    if (after_each_step) after_each_step(monitor);
    progress.show(
        fmt::format("Reading GitHub: {} done, {} to go", monitor.poller().replies(), monitor.poller().reads_left()));
    if (monitor.poller().exhausted(loop.now())) loop.stop();
  });
  loop.run();
  progress.clear();
  if (driver.monitor().poller().reads_left() > 0)
    complain("some reads were left out, to keep within GitHub's rate limit");
  return report(driver.monitor(), loop.now());
}

machines::Round ask_prometheus(machines::Round round, const config::Config& config) {
  while (!round.is_done()) round.take(net::send_and_wait(round.request(), config.prometheus_client));
  return round;
}

}  // namespace runnerwatch::cli

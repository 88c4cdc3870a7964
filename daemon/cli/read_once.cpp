#include "cli/read_once.h"

#include <fmt/format.h>

#include "app/daemon.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {

int read_once(config::Config config, const github::Plan& plan,
              const std::function<int(core::Monitor&, Time now)>& report,
              const std::function<void(core::Monitor&)>& after_each_step) {
  app::stop_logging();
  config.monitor.plan = plan;
  config.monitor.policy.patience = {};
  config.monitor.receivers.clear();
  config.monitor.actions = {};
  config.monitor.heartbeat_url.clear();

  config.monitor.machines = {};
  net::Loop loop;
  net::Client client(loop, config.github_client);
  net::Timer timer(loop);
  core::Monitor monitor(config.monitor, {}, loop.now(),
                        static_cast<std::uint64_t>(loop.now().time_since_epoch().count()));
  const github::Poller& poller = monitor.poller();
  Progress progress;
  const std::function<void()> step = [&] {
    for (http::Call& call : monitor.read(loop.now())) {
      client.send(std::move(call.request), [&, done = std::move(call.done)](const http::Result& result) {
        done(result, loop.now());
        timer.after({}, step);
      });
    }
    if (after_each_step) after_each_step(monitor);
    progress.show(fmt::format("Reading GitHub: {} done, {} to go", poller.replies(), poller.reads_left()));
    if (poller.exhausted(loop.now())) loop.stop();
    timer.after(std::clamp<Duration>(poller.next_wake(loop.now()) - loop.now(), 0s, 5s), step);
  };
  timer.after({}, step);
  loop.run();
  progress.clear();
  if (poller.reads_left() > 0) complain("some reads were left out, to keep within GitHub's rate limit");
  return report(monitor, loop.now());
}

machines::Round ask_prometheus(machines::Round round, const config::Config& config) {
  while (!round.is_done()) round.take(net::send_and_wait(round.request(), config.prometheus_client));
  return round;
}

}  // namespace runnerwatch::cli

#include <filesystem>
#include <fstream>

#include "loopback/servers.h"

// GitHub on port 8000 and Slack on 8002, steered by files: metal-1 is offline while /sim/offline exists, and each Slack
// message is added to /sim/slack.
int main() try {
  using namespace runnerwatch;
  test::Servers servers(8000);
  sim::Runner* runner = servers.act([&] {
    servers.world.finish(
        servers.world.start(servers.world.queue(sim::linux_labels), servers.world.add_runner("metal-2")));
    return &servers.world.add_runner("metal-1");
  });
  for (std::size_t written = 0;; std::this_thread::sleep_for(200ms)) {
    servers.act([&] {
      runner->online = !std::filesystem::exists("/sim/offline");
      for (; written < servers.slack.messages.size(); ++written)
        std::ofstream("/sim/slack", std::ios::app) << sim::as_read(servers.slack.messages[written].body);
    });
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#include "config/sections.h"
#include "config/values.h"

namespace runnerwatch::config {

void read_alerts(const Setting& section, Config& config) {
  section.expect_keys(
      {"receivers", "group_wait", "update_every", "resolve_after", "repeat", "heartbeat_url", "heartbeat_url_file"});
  alert::Timing& timing = config.monitor.timing;
  section.read("group_wait", timing.group_wait, values::duration);
  section.read("update_every", timing.update_every, values::duration);
  section.read("resolve_after", timing.resolve_after, values::duration);
  section.read("repeat", timing.repeat, values::positive_duration);
  config.monitor.heartbeat_url = read_url(section, "heartbeat_url").value_or("");

  const auto entries = section.find("receivers");
  if (!entries) return;
  auto& receivers = config.monitor.receivers;
  for (const Setting& entry : entries->items()) {
    notify::ReceiverOptions receiver = read_receiver(entry);
    if (std::ranges::count(receivers, receiver.name, &notify::ReceiverOptions::name) > 0) {
      entry.find("name")->fail("another receiver has this name; give each its own");
    }
    receivers.push_back(std::move(receiver));
  }
}

}  // namespace runnerwatch::config

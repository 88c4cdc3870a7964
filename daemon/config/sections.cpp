#include "config/sections.h"

namespace runnerwatch::config {

void read_poll(const Setting& section, Config& config) {
  section.expect_keys({"interval"});
  section.read("interval", config.monitor.policy.interval, values::positive_duration);
}

void read_http(const Setting& section, Config& config) {
  section.expect_keys({"listen", "external_url"});
  section.read("external_url", config.monitor.policy.page_url, values::page_url);
  section.read("listen", config.listen, values::listen_address);
}

}  // namespace runnerwatch::config

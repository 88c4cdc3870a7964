#include "config/sections.h"

#include <fmt/format.h>

#include "config/values.h"
#include "net/client.h"

namespace runnerwatch::config {

void read_github(const Setting& section, Config& config) {
  section.expect_keys({"api_url", "token_file", "ca_file", "budget", "max_requests_per_minute"});
  github::Options& options = config.monitor.github;
  section.read("api_url", options.api_url, values::api_url);
  section.read("max_requests_per_minute", options.max_requests_per_minute, values::positive_number);
  section.read("budget", options.budget, values::share);
  if (options.budget == 0) section.find("budget")->fail("0 would allow no request; write a share such as 0.8");
  if (const auto file = section.find("token_file")) {
    options.token = file->checked([&] { return values::token(file->secret()); });
  }
  if (const auto file = section.find("ca_file")) {
    config.ca_file = file->file();
    if (!net::holds_certificates(config.ca_file)) {
      file->fail(fmt::format("can't read certificates from {}; name a readable file in PEM format", config.ca_file));
    }
  }
}

void read_watch(const Setting& section, Config& config) {
  fleet::Policy& policy = config.monitor.policy;
  for (const Setting& entry : section.items()) {
    entry.expect_keys({"org", "repo"});
    const auto org = entry.find("org");
    const auto repo = entry.find("repo");
    if (org.has_value() == repo.has_value())
      entry.fail("needs either org or repo; start each entry with its own \"- \"");
    if (org) policy.orgs.push_back(org->as(values::org));
    if (repo) policy.repos.push_back(repo->as(values::repo));
  }
}

void read_poll(const Setting& section, Config& config) {
  section.expect_keys({"interval"});
  section.read("interval", config.monitor.policy.interval, values::positive_duration);
}

void read_http(const Setting& section, Config& config) {
  section.expect_keys({"listen"});
  section.read("listen", config.listen, values::listen_address);
}

}  // namespace runnerwatch::config

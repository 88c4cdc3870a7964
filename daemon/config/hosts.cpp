#include "config/sections.h"

namespace runnerwatch::config {
namespace {

void read_prometheus(const Setting& section, Config& config) {
  section.expect_keys({"url", "token_file", "basic_auth", "headers", "ca_file", "cert_file", "key_file"});
  machines::Options& options = config.monitor.machines;
  section.read("url", options.url, values::prometheus_url);
  if (options.url.empty()) section.fail("needs a url, such as http://prometheus:9090");
  options.headers = read_request_headers(section);
  net::ClientOptions& client = config.prometheus_client;
  if (const auto file = section.find("ca_file")) client.ca_file = file->certificates();
  const auto certificate = section.find("cert_file");
  const auto key = section.find("key_file");
  if (certificate.has_value() != key.has_value()) section.fail("needs both cert_file and key_file, or neither");
  if (!certificate || !section.reads_secrets()) return;
  client.cert_file = certificate->certificates();
  client.key_file = key->file();
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(client.key_file, ignored) ||
      !net::is_certificate_with_its_key(client.cert_file, client.key_file))
    key->fail("can't be read as the key of cert_file; name a file in PEM format, with no password");
}

machines::NameRule read_name_rule(const Setting& entry) {
  entry.expect_keys({"runner", "machine"});
  machines::NameRule rule;
  entry.read("runner", rule.runner, values::name);
  entry.read("machine", rule.machine, values::name);
  if (rule.runner.empty() || rule.machine.empty())
    entry.fail(R"(needs runner and machine, such as {runner: "*-runner-?", machine: "*"})");
  if (std::ranges::count(rule.machine, '*') > std::min<std::ptrdiff_t>(std::ranges::count(rule.runner, '*'), 1))
    entry.fail("machine may have one *, for what the first * of runner matches");
  return rule;
}

}  // namespace

void read_hosts(const Setting& section, Config& config) {
  section.expect_keys({"prometheus", "names"});
  if (const auto prometheus = section.find("prometheus")) read_prometheus(*prometheus, config);
  const auto names = section.find("names");
  if (!names) return;
  for (const Setting& entry : names->items()) config.monitor.machines.names.push_back(read_name_rule(entry));
  if (config.monitor.machines.url.empty()) names->fail("is of use only with prometheus; add that, or remove this");
}

}  // namespace runnerwatch::config

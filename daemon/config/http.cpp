#include "config/sections.h"

namespace runnerwatch::config {
namespace {

std::string host_name(const std::string& text) {
  const auto url = http::parse_url("http://" + text);
  if (!url || !url->path.empty() || contains(text, "*"))
    throw BadValue("not a host name; write one such as ci.example.com, with no scheme, path or *");
  return lower(url->origin.address.host);
}

bool lets_anyone_read(const std::string& text) {
  if (lower(text) != "none" && lower(text) != "read") throw BadValue("write none, or read");
  return lower(text) == "read";
}

}  // namespace

void read_http(const Setting& section, Config& config) {
  section.expect_keys({"listen", "external_url", "allowed_hosts", "auth"});
  section.read("external_url", config.monitor.policy.page_url, values::page_url);
  section.read("listen", config.listen, values::listen_address);
  section.append("allowed_hosts", config.allowed_hosts, host_name);
  const auto auth = section.find("auth");
  if (!auth) return;
  auth->expect_keys({"admin_token_file", "anonymous"});
  auth->read("anonymous", config.anyone_may_read, lets_anyone_read);
  if (const auto file = auth->find("admin_token_file")) config.admin_token_file = file->file();
}

void read_admin_token(const Setting& root, Config& config) {
  constexpr std::size_t shortest = 16;
  if (config.admin_token_file.empty()) return;
  const Setting file = *root.find("http")->find("auth")->find("admin_token_file");
  config.admin_token = file.checked([&] { return values::token(file.secret()); });
  if (config.admin_token.size() < shortest)
    file.fail("a token of under 16 characters could be guessed; make one with: openssl rand -hex 32");
}

}  // namespace runnerwatch::config

#include "config/sections.h"

namespace runnerwatch::config {
namespace {

std::string host_name(const std::string& text) {
  const auto url = http::parse_url("http://" + text);
  if (!url || !url->path.empty() || contains(text, "*"))
    throw BadValue("not a host name; write one such as ci.example.com, with no scheme, path or *");
  return lower(url->origin.address.host);
}

std::string header_name(const std::string& text) {
  if (lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos)
    throw BadValue("not a header's name; write one such as X-Forwarded-Email");
  return text;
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
  auth->expect_keys({"admin_token_file", "anonymous", "proxy", "operators"});
  auth->read("anonymous", config.anyone_may_read, lets_anyone_read);
  if (const auto file = auth->find("admin_token_file")) config.admin_token_file = file->file();
  auth->append("operators", config.operators, values::name);
  const auto proxy = auth->find("proxy");
  if (!proxy && !config.operators.empty())
    auth->find("operators")->fail("these are a proxy's users; add proxy beside it");
  if (!proxy) return;
  proxy->expect_keys({"user_header", "secret_file"});
  if (!proxy->find("user_header") || !proxy->find("secret_file"))
    proxy->fail("needs user_header and secret_file; without a secret, any CI job could name a user");
  proxy->read("user_header", config.user_header, header_name);
}

void read_login_secrets(const Setting& root, Config& config) {
  constexpr std::size_t shortest = 16;
  if (!config.user_header.empty()) {
    const Setting secret = *root.find("http")->find("auth")->find("proxy")->find("secret_file");
    config.proxy_secret = secret.token();
  }
  if (config.admin_token_file.empty()) return;
  const Setting file = *root.find("http")->find("auth")->find("admin_token_file");
  config.admin_token = file.token();
  if (config.admin_token.size() < shortest)
    file.fail("a token of under 16 characters could be guessed; make one with: openssl rand -hex 32");
}

}  // namespace runnerwatch::config

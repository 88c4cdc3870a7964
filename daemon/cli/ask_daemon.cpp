#include "cli/ask_daemon.h"

#include <cstring>

#include <boost/json/parse.hpp>
#include <fmt/format.h>
#include <sysexits.h>

#include "base/bounded_json.h"
#include "crypto/crypto.h"
#include "store/directory.h"
#include "web/access.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

http::Address reachable(http::Address listen) {
  if (listen.host == "0.0.0.0") listen.host = "127.0.0.1";
  if (listen.host == "::") listen.host = "::1";
  return listen;
}

http::Response exchange(const http::Address& address, http::Request request) {
  http::Result result = net::send_and_wait(std::move(request));
  if (const auto* error = std::get_if<http::Error>(&result)) {
    throw Refusal(EX_UNAVAILABLE,
                  fmt::format("no daemon answers at {} ({}); start it with \"systemctl start runnerwatch\" or "
                              "\"runnerwatch run\", or pass the --config or --listen that it was started with",
                              address.text(), error->message));
  }
  return std::get<http::Response>(std::move(result));
}

bool has_the_token(const http::Address& address, const std::string& token) {
  const std::string challenge = crypto::new_secret();
  const http::Response response = exchange(
      address, {.url = "http://" + address.text() + "/healthz", .headers = {{"X-Runnerwatch-Challenge", challenge}}});
  return http::header(response.headers, "X-Runnerwatch-Proof") == web::proof_of(token, challenge);
}

// Without a configured directory, the daemon may be this user's or the service.
std::vector<std::filesystem::path> token_files(const config::Config& config) {
  if (!config.admin_token_file.empty()) return {config.admin_token_file};
  std::vector<std::filesystem::path> files;
  if (!config.state_dir.empty()) files.push_back(store::admin_token_file(config.state_dir));
  if (config.state_dir_is_default) files.push_back(store::admin_token_file(config::service_state_dir));
  return files;
}

http::Response exchange_with_login(const config::Config& config, const http::Address& address, http::Request request) {
  const auto send_with = [&](const std::string& token) {
    if (!token.empty() && !has_the_token(address, token)) return http::Response{401};
    request.headers = {{"Content-Type", "application/json"}};
    if (!token.empty()) request.headers.emplace_back("Authorization", "Bearer " + token);
    if (!config.user.empty()) request.headers.emplace_back("X-Runnerwatch-User", printable(config.user));
    return exchange(address, request);
  };
  std::string problem;
  if (!config.admin_token.empty()) {
    if (http::Response response = send_with(config.admin_token); response.status != 401) return response;
    throw Refusal(
        EX_NOPERM,
        fmt::format(
            "the daemon at {} doesn't take RUNNERWATCH_TOKEN; unset that, or set it to what its admin-token holds",
            address.text()));
  }
  for (const auto& file : token_files(config)) {
    errno = ENODATA;
    const std::string token = store::read_admin_token(file);
    if (token.empty() && errno == ENODATA) {
      problem =
          file.string() +
          " is empty, and the daemon writes it once its disk has room, unless http.auth.admin_token_file names another";
    } else if (token.empty()) {
      if (problem.empty() || errno != ENOENT)
        problem = fmt::format("can't read {}: {}", file.string(), std::strerror(errno));
    } else if (http::Response response = send_with(token); response.status != 401) {
      return response;
    } else {
      problem =
          fmt::format("the daemon at {} doesn't take the token in {}, or is a dry run", address.text(), file.string());
    }
  }
  // Reading may be open to all.
  if (http::Response response = send_with(""); response.status != 401) return response;
  throw Refusal(EX_NOPERM, problem +
                               "; run this with sudo, pass the --state-dir that the daemon uses, or set "
                               "RUNNERWATCH_TOKEN to its admin token");
}

json::object answer_in(const http::Response& response, const std::string& address) {
  boost::system::error_code ignored;
  json::value answer = json::parse(response.body, ignored);
  if (answer.is_object() && response.status / 100 == 2) return std::move(answer.get_object());
  if (const std::string error = text_under(answer, "/error"); !error.empty())
    throw Refusal(response.status == 400 ? EX_USAGE : 1, error);
  throw Refusal(EX_UNAVAILABLE, fmt::format("what answers at {} is not this version of runnerwatch (status {})",
                                            address, response.status));
}

}  // namespace

json::object ask_daemon(const config::Config& config, const std::string& method, const std::string& path,
                        std::string body) {
  const http::Address address = reachable(config.listen);
  http::Request request{method, "http://" + address.text() + path, {}, std::move(body)};
  return answer_in(exchange_with_login(config, address, std::move(request)), address.text());
}

std::string url_of_daemon(const config::Config& config) { return "http://" + reachable(config.listen).text(); }

bool daemon_answers(const config::Config& config) {
  return std::holds_alternative<http::Response>(net::send_and_wait({.url = url_of_daemon(config) + "/healthz"}));
}

json::object ask_daemon_at(const config::Config& config, const std::string& url, const std::string& path) {
  // The token in a file is for this machine's own daemon, and goes to no other address.
  if (url == url_of_daemon(config)) return ask_daemon(config, "GET", path);
  http::Request request{.url = url + path};
  if (!config.admin_token.empty()) request.headers = {{"X-Runnerwatch-Token", config.admin_token}};
  const http::Result result = net::send_and_wait(std::move(request));
  if (const auto* error = std::get_if<http::Error>(&result))
    throw Refusal(EX_UNAVAILABLE, fmt::format("no daemon answers at {} ({})", url, error->message));
  if (std::get<http::Response>(result).status == 401) {
    throw Refusal(
        EX_NOPERM,
        fmt::format(
            "{} needs a login; set RUNNERWATCH_TOKEN to its admin token, or leave out --daemon and set GITHUB_TOKEN",
            url));
  }
  return answer_in(std::get<http::Response>(result), url);
}

}  // namespace runnerwatch::cli

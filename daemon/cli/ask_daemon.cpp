#include "cli/ask_daemon.h"

#include <cstring>

#include <boost/json/parse.hpp>
#include <fmt/format.h>
#include <sysexits.h>

#include "cli/send_and_wait.h"
#include "store/directory.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

http::Address reachable(http::Address listen) {
  if (listen.host == "0.0.0.0") listen.host = "127.0.0.1";
  if (listen.host == "::") listen.host = "::1";
  return listen;
}

http::Response exchange(const http::Address& address, http::Request request) {
  http::Result result = send_and_wait(std::move(request));
  if (const auto* error = std::get_if<http::Error>(&result)) {
    throw Refusal(EX_UNAVAILABLE,
                  fmt::format("no daemon answers at {} ({}); start it with \"systemctl start runnerwatch\" or "
                              "\"runnerwatch run\", or pass the --config or --listen that it was started with",
                              address.text(), error->message));
  }
  return std::get<http::Response>(std::move(result));
}

// Without a configured directory, the daemon may be this user's or the service.
http::Response exchange_as_admin(const config::Config& config, const http::Address& address, http::Request request) {
  std::vector<std::filesystem::path> directories{config.state_dir};
  if (config.state_dir_is_default) directories.emplace_back(config::service_state_dir);
  std::string problem;
  for (const auto& directory : directories) {
    errno = ENODATA;
    const std::string token = store::read_admin_token(directory);
    const std::string file = store::admin_token_file(directory);
    if (token.empty() && errno == ENODATA)
      throw Refusal(EX_NOPERM, file + " is empty; the daemon writes it once its disk has room");
    if (token.empty()) {
      if (problem.empty() || errno != ENOENT) problem = fmt::format("can't read {}: {}", file, std::strerror(errno));
      continue;
    }
    request.headers = {{"Authorization", "Bearer " + token}, {"Content-Type", "application/json"}};
    http::Response response = exchange(address, request);
    if (response.status != 401) return response;
    problem = fmt::format("the daemon at {} doesn't take the token in {}", address.text(), file);
  }
  exchange(address, {.url = "http://" + address.text() + "/healthz"});
  throw Refusal(EX_NOPERM,
                problem + "; run this with sudo, or pass the --state-dir that the daemon uses. A dry run has none");
}

json::object answer_in(const http::Response& response, const std::string& address) {
  boost::system::error_code ignored;
  json::value answer = json::parse(response.body, ignored);
  if (answer.is_object() && response.status / 100 == 2) return std::move(answer.get_object());
  const json::value* error = answer.is_object() ? answer.get_object().if_contains("error") : nullptr;
  if (error && error->is_string())
    throw Refusal(response.status == 400 ? EX_USAGE : 1, std::string(error->get_string()));
  throw Refusal(EX_UNAVAILABLE, fmt::format("what answers at {} is not this version of runnerwatch (status {})",
                                            address, response.status));
}

}  // namespace

json::object ask_daemon(const config::Config& config, const std::string& method, const std::string& path,
                        std::string body) {
  const http::Address address = reachable(config.listen);
  http::Request request{method, "http://" + address.text() + path, {}, std::move(body)};
  const http::Response response =
      method == "GET" ? exchange(address, std::move(request)) : exchange_as_admin(config, address, std::move(request));
  return answer_in(response, address.text());
}

bool daemon_answers(const config::Config& config) {
  const std::string url = "http://" + reachable(config.listen).text() + "/healthz";
  return std::holds_alternative<http::Response>(send_and_wait({.url = url}));
}

json::object ask_daemon_at(const std::string& url, const std::string& path) {
  const http::Result result = send_and_wait({.url = url + path});
  if (const auto* error = std::get_if<http::Error>(&result))
    throw Refusal(EX_UNAVAILABLE, fmt::format("no daemon answers at {} ({})", url, error->message));
  return answer_in(std::get<http::Response>(result), url);
}

}  // namespace runnerwatch::cli

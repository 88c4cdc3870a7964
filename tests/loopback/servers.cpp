#include "loopback/servers.h"

#include "base/text.h"
#include "http/gzip.h"

namespace runnerwatch::test {

Servers::Servers(int first_port) : world(wall_clock()), github(world), next_port_(first_port) {
  github.hourly_limit = 1'000'000;
  github.api_url = github_url = serve([this](const http::Request& request) {
    if (http::header(request.headers, "User-Agent").empty()) return http::Response{403};
    http::Response response = github.answer(request);
    if (response.status == 200 && contains(http::header(request.headers, "Accept-Encoding"), "gzip")) {
      response.body = http::gzip(response.body);
      response.headers.emplace_back("Content-Encoding", "gzip");
    }
    return response;
  });
  github.log_store_url = serve([this](const http::Request& request) { return github.answer_for_log(request); });
  slack_url = serve(slack) + "/services/sl4cksecret";
  hook_url = serve(hook) + "/events";
  pager_url = serve(pager) + "/v2/enqueue";
  if (first_port == 0) bot_url = serve(bot) + "/api";
  thread_ = std::thread([this] { loop_.run(); });
}

Servers::~Servers() {
  loop_.stop();
  thread_.join();
}

std::string Servers::serve(const net::Server::Handler& handler) {
  return listen([this, handler](const http::Request& request) { return act([&] { return handler(request); }); });
}

std::string Servers::serve(sim::Inbox& inbox) {
  return listen([this, &inbox](const http::Request& request) {
    http::Response response = act([&] { return inbox.answer(request, world.now); });
    std::this_thread::sleep_for(receiver_delay.load());
    return response;
  });
}

std::string Servers::listen(const net::Server::Handler& handler) {
  const std::string port = std::to_string(next_port_ == 0 ? 0 : next_port_++);
  return "http://" + servers_.emplace_back(loop_, http::Address{"127.0.0.1", port}, handler).address().text();
}

}  // namespace runnerwatch::test

#include "real_runner/mock_service.h"

#include <array>

#include <arpa/inet.h>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/chrono.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"

namespace runnerwatch::test {
namespace {

namespace json = boost::json;

const std::string any_guid = "0a1b2c3d-0000-4000-8000-000000000001";

// The runner looks its routes up by these ids.
json::object locations() {
  json::array routes;
  for (const auto& [name, id] : {std::pair{"pools", "a8c47e17-4d56-4a56-92bb-de7ea7dc65be"},
                                 {"agents", "e298ef32-5878-4cab-993c-043836571f42"},
                                 {"sessions", "134e239e-2df3-4794-a6f6-24f1f19ec8dc"},
                                 {"messages", "c3a054f6-7a8a-49c0-944e-3a8e5d7adfd7"}}) {
    routes.push_back(json::object{{"identifier", id},
                                  {"serviceType", "distributedtask"},
                                  {"relativePath", fmt::format("/_apis/{}", name)},
                                  {"displayName", name},
                                  {"minVersion", "1.0"},
                                  {"maxVersion", "6.0"},
                                  {"releasedVersion", "0.0"},
                                  {"resourceVersion", 2}});
  }
  return {{"instanceId", any_guid},
          {"locationServiceData", json::object{{"serviceOwner", "a85b8835-c1a1-4aac-ae97-1c3d0ba72dbd"},
                                               {"lastChangeId", 1},
                                               {"serviceDefinitions", routes}}}};
}

json::object exception(std::string_view type, std::string_view message, int code) {
  return {{"typeKey", type},
          {"typeName", fmt::format("GitHub.DistributedTask.WebApi.{}, Sdk", type)},
          {"message", message},
          {"errorCode", code}};
}

// Its head and its body; empty if the connection ends first.
std::optional<std::pair<std::string, std::string>> receive_request(int connection) {
  std::string received;
  for (std::array<char, 4096> buffer{};;) {
    const ssize_t length = recv(connection, buffer.data(), buffer.size(), 0);
    if (length <= 0) return std::nullopt;
    received.append(buffer.data(), length);
    const std::size_t end = received.find("\r\n\r\n");
    if (end == std::string::npos) continue;
    const std::size_t declared = received.substr(0, end).find("Content-Length: ");
    const std::size_t body = declared == std::string::npos ? 0 : std::stoul(received.substr(declared + 16));
    if (received.size() >= end + 4 + body) return std::pair(received.substr(0, end), received.substr(end + 4));
  }
}

}  // namespace

MockService::MockService(bool has_broker) : has_broker_(has_broker) { open_port(); }

MockService::~MockService() { close_port(); }

void MockService::open_port() {
  port_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  const sockaddr_in place{AF_INET,
                          htons(static_cast<std::uint16_t>(std::stoi(address.substr(address.find(':') + 1)))),
                          {htonl(INADDR_LOOPBACK)}};
  if (port_ < 0 || setsockopt(port_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(port_, reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0 || listen(port_, 16) != 0)
    throw std::system_error(errno, std::generic_category(), "can't listen on " + address);
  is_open_ = true;
  acceptor_ = std::thread([this] {
    for (int connection = 0; (connection = accept4(port_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      conversations_.emplace_back([this, connection] {
        converse(connection);
        close(connection);
      });
    }
  });
}

void MockService::close_port() {
  if (!is_open_.exchange(false)) return;
  shutdown(port_, SHUT_RDWR);
  acceptor_.join();
  close(port_);
  conversations_.clear();
}

void MockService::converse(int connection) {
  const timeval patience{.tv_sec = 10};
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const auto request = receive_request(connection);
  if (!request) return;
  const auto words = split(request->first, ' ');
  std::string_view path = http::without_query(words.at(1));
  if (path.ends_with('/')) path.remove_suffix(1);
  const std::string_view route = path.substr(path.rfind('/') + 1);
  const bool is_let_in = route == "token" || route == "connectionData" || contains(request->first, "Authorization:");
  const Reply reply = is_let_in ? answer(words[0], route, request->second) : Reply{401};
  const std::string body = reply.body.is_null() ? "" : json::serialize(reply.body);
  const bool stalls = fault == Fault::stalled_reply;
  const std::string bytes = fmt::format(
      "HTTP/1.1 {} -\r\nConnection: close\r\nContent-Type: application/json\r\n{}Content-Length: {}\r\n\r\n{}",
      reply.status, is_let_in ? "" : "WWW-Authenticate: Bearer\r\n", body.size(),
      stalls ? body.substr(0, body.size() / 2) : body);
  send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  while (stalls && is_open_) std::this_thread::sleep_for(100ms);
}

MockService::Reply MockService::answer(std::string_view method, std::string_view route, const std::string& body) {
  const auto counted = [](const json::array& rows) { return json::object{{"count", rows.size()}, {"value", rows}}; };
  if (method == "DELETE") return {204};
  if (route == "token") return token();
  if (route.starts_with("message")) return poll();
  if (route == "connectionData") return {200, locations()};
  if (route == "pools")
    return {200, counted(json::array(1, json::object{{"id", 1}, {"name", "Default"}, {"isInternal", true}}))};
  if (route.starts_with("session") && fault == Fault::session_conflict)
    return {409, exception("TaskAgentSessionConflictException", "A session is active.", 0)};
  if (route.starts_with("session")) return {200, json::object{{"sessionId", any_guid}}};
  if (route != "agents") return {404};
  if (method == "GET") return {200, counted({})};
  json::object agent = json::parse(body).as_object();
  agent["id"] = 1;
  agent["authorization"].as_object()["clientId"] = any_guid;
  agent["authorization"].as_object()["authorizationUrl"] = fmt::format("http://{}/token", address);
  if (has_broker_) {
    agent["properties"] =
        json::object{{"UseV2Flow", json::object{{"$type", "System.Boolean"}, {"$value", true}}},
                     {"ServerUrlV2",
                      json::object{{"$type", "System.String"}, {"$value", fmt::format("http://{}/broker/", address)}}}};
  }
  return {200, std::move(agent)};
}

MockService::Reply MockService::token() const {
  const auto refusal = [](bool is_final, const std::string& why) {
    return Reply{400,
                 json::object{{"error", is_final ? "invalid_client" : "invalid_request"}, {"error_description", why}}};
  };
  if (fault == Fault::deleted) return refusal(true, fmt::format("Registration {} was not found.", any_guid));
  if (fault != Fault::wrong_clock && fault != Fault::wrong_clock_as_deletion)
    return {200, json::object{{"access_token", "mock"}, {"token_type", "bearer"}, {"expires_in", 3000}}};
  const std::time_t now = std::time(nullptr);
  return refusal(fault == Fault::wrong_clock_as_deletion,
                 fmt::format("The token expired on {:%m/%d/%Y %T}. Current server time is {:%m/%d/%Y %T}.",
                             fmt::gmtime(now + 300), fmt::gmtime(now + 7200)));
}

// With no job to give, GitHub holds a poll for about 50 s.
MockService::Reply MockService::poll() {
  ++polls;
  eventually([&] { return fault != Fault::none || !is_open_; }, 50s);
  if (fault == Fault::stalled_reply) return {200, json::object{{"messageId", 1}}};
  if (fault != Fault::old_version) return {202};
  const char* why = "Runner version v2.324.0 is deprecated and cannot receive messages.";
  if (!has_broker_) return {403, exception("AccessDeniedException", why, 1)};
  return {403, json::object{
                   {"errorKind", "RunnerVersionTooOld"}, {"errorMessage", why}, {"source", "actions-broker-listener"}}};
}

}  // namespace runnerwatch::test

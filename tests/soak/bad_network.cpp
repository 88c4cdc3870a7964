#include "soak/bad_network.h"

#include <future>
#include <list>

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"

namespace runnerwatch::soak {
namespace {

bool is_readable(int descriptor, Duration within) {
  pollfd wait{descriptor, POLLIN};
  return poll(&wait, 1, static_cast<int>(within.count())) > 0;
}

bool send_all(int connection, std::string_view bytes) {
  return send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::optional<http::Request> receive(int connection) {
  std::string head;
  while (!head.ends_with("\r\n\r\n")) {
    std::array<char, 4096> bytes{};
    const ssize_t size = recv(connection, bytes.data(), bytes.size(), 0);
    if (size <= 0) return std::nullopt;
    head.append(bytes.data(), size);
  }
  http::Request request{.url = split(head, ' ').at(1)};
  for (const std::string& line : split(head, '\n'))
    request.headers.emplace_back(line.substr(0, line.find(':')), trim(line.substr(line.find(':') + 1)));
  return request;
}

std::string on_the_wire(const http::Response& response) {
  std::string head = fmt::format("HTTP/1.1 {} -\r\n", response.status);
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  return fmt::format("{}Content-Length: {}\r\n\r\n{}", head, response.body.size(), response.body);
}

bool trickle(int connection, std::string_view bytes, std::size_t at_a_time) {
  for (; !bytes.empty(); bytes.remove_prefix(std::min(at_a_time, bytes.size()))) {
    std::this_thread::sleep_for(200ms);
    if (!send_all(connection, bytes.substr(0, at_a_time))) return false;
  }
  return true;
}

}  // namespace

BadNetwork::BadNetwork(Handler handler, std::uint64_t seed)
    : handler_(std::move(handler)), random_(seed), acceptor_(std::bind_front(&BadNetwork::accept_until, this)) {}

void BadNetwork::accept_until(const std::stop_token& stop) {
  std::list<std::future<void>> connections;
  while (!stop.stop_requested()) {
    connections.remove_if([](const auto& each) { return each.wait_for(0s) == std::future_status::ready; });
    if (!is_readable(port_.descriptor(), 100ms)) continue;
    connections.push_back(
        std::async(std::launch::async, [this, connection = accept(port_.descriptor(), nullptr, nullptr)] {
          while (answer(connection)) ++requests;
          close(connection);
        }));
  }
}

// Returns whether the connection stays open.
bool BadNetwork::answer(int connection) {
  const auto request = receive(connection);
  if (!request) return false;
  const std::string reply = on_the_wire(handler_(*request));
  const Trouble trouble = next_trouble();
  spoilt += trouble == Trouble::none ? 0 : 1;
  const linger at_once{1, 0};
  switch (trouble) {
    case Trouble::none: return send_all(connection, reply);
    case Trouble::reset: setsockopt(connection, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once); break;
    case Trouble::hang: is_readable(connection, 1min); break;
    case Trouble::trickle: return trickle(connection, reply, outage == Trouble::none ? reply.size() / 8 : 1);
    case Trouble::cut: send_all(connection, reply.substr(0, reply.size() - 3)); break;
    case Trouble::html: return send_all(connection, on_the_wire({200, {}, "<html>Unicorn!</html>"}));
    case Trouble::limit: return send_all(connection, on_the_wire({429, {{"Retry-After", "1"}}}));
    case Trouble::server_error: return send_all(connection, on_the_wire({502}));
  }
  return false;
}

BadNetwork::Trouble BadNetwork::next_trouble() {
  const std::lock_guard lock(mutex_);
  if (outage != Trouble::none || random_() % 40 != 0) return outage;
  return static_cast<Trouble>(1 + random_() % sorts);
}

}  // namespace runnerwatch::soak

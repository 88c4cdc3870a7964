#include <future>
#include <list>

#include <fmt/format.h>

#include "http/gzip.h"
#include "loopback/system.h"
#include "net/client.h"
#include "net/server.h"
#include "support/catch.h"

namespace runnerwatch::test {
namespace {

struct Wire {
  net::Loop loop;
  net::Client client{loop, {.step_timeout = 1s, .body_timeout = 1s, .body_limit = 1 << 20}};
  RawPort port;
  std::future<void> server;

  // The body, or the error's message.
  std::string send(http::Request request) {
    std::string outcome;
    client.send(std::move(request), [&](const http::Result& result) {
      const auto* response = std::get_if<http::Response>(&result);
      outcome = response ? response->body : std::get<http::Error>(result).message;
      loop.stop();
    });
    loop.run();
    return outcome;
  }

  std::string get() { return send({.url = "http://" + port.address + "/s3cret"}); }

  void answer(const std::vector<std::string>& replies) {
    server = std::async(std::launch::async, [this, replies] { port.converse(replies); });
  }
};

std::string reply(const std::string& body, const std::string& headers = "") {
  return fmt::format("HTTP/1.1 200 OK\r\n{}Content-Length: {}\r\n\r\n{}", headers, body.size(), body);
}

}  // namespace

TEST_CASE_METHOD(Wire, "a connection is kept, and replaced without a failure once the server has closed it") {
  answer({reply("one"), reply("two")});
  CHECK(get() == "one");
  CHECK(get() == "two");
  server.get();
  answer({reply("three")});
  CHECK(get() == "three");
}

TEST_CASE_METHOD(Wire, "only a GET is sent again when a kept connection is closed without a reply") {
  const std::string method = GENERATE("GET", "POST");
  server = std::async(std::launch::async, [this] {
    port.converse({reply("one"), ""});
    port.converse({reply("two")});
  });
  const http::Request request{method, "http://" + port.address};
  CHECK(send(request) == "one");
  if (method == "POST") CHECK_CONTAINS(send(request), "can't get a reply from");
  CHECK(send(request) == "two");
}

TEST_CASE_METHOD(Wire, "a POST is not put on a connection that the server has closed") {
  for (const char* body : {"one", "two"}) {
    answer({reply(body)});
    CHECK(send({"POST", "http://" + port.address}) == body);
    server.get();
  }
}

TEST_CASE_METHOD(Wire, "the server answers others while a reply is being made") {
  std::promise<std::string> word;
  const net::Server listener(loop, {"127.0.0.1", "0"}, [&](const http::Request& request) -> http::Response {
    if (request.url == "/quick") return {.body = "quick"};
    client.send({.url = fmt::format("http://{}/quick", http::header(request.headers, "Host"))},
                [&](const http::Result& result) { word.set_value(std::get<http::Response>(result).body); });
    return {.later = [&] { return http::Response{.body = "after " + word.get_future().get()}; }};
  });
  CHECK(send({.url = "http://" + listener.address().text()}) == "after quick");
}

TEST_CASE_METHOD(Wire, "clients that never read get one reply each, and lose it when those add up") {
  constexpr int clients = 40;
  int large_replies = 0;
  const net::Server listener(loop, {"127.0.0.1", "0"}, [&](const http::Request& request) {
    large_replies += request.url == "/large" ? 1 : 0;
    return http::Response{.body = request.url == "/large" ? std::string(1 << 20, 'x') : "ok"};
  });
  std::string requests;
  for (int n = 0; n < 50; ++n) requests += "GET /large HTTP/1.1\r\n\r\n";
  std::list<RawClient> deaf;
  for (int n = 0; n < clients; ++n) {
    deaf.emplace_back(listener.address().text(), requests);
    CHECK(send({.url = "http://" + listener.address().text()}) == "ok");
  }
  while (large_replies < clients) REQUIRE(send({.url = "http://" + listener.address().text()}) == "ok");
  CHECK(large_replies == clients);
  std::size_t received = 0;
  for (std::string part; !(part = deaf.front().receive()).empty();) received += part.size();
  CHECK(received < 1 << 20);
}

TEST_CASE_METHOD(Wire, "chunked and gzipped bodies are unpacked") {
  answer({"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n",
          reply(http::gzip("packed"), "Content-Encoding: gzip\r\n")});
  CHECK(get() == "abc");
  CHECK(get() == "packed");
}

TEST_CASE_METHOD(Wire, "an interim reply is not taken for the answer") {
  answer({"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + reply("one"), reply("two")});
  CHECK(get() == "one");
  CHECK(get() == "two");
}

TEST_CASE_METHOD(Wire, "the start of a body that is far above the limit can be read by itself") {
  answer({"HTTP/1.1 200 OK\r\nContent-Length: 99999999\r\n\r\nfirst line"});
  CHECK(send({.url = "http://" + port.address, .enough_bytes = 10}) == "first line");
}

TEST_CASE_METHOD(Wire, "each step times out, and says which it was") {
  SECTION("the reply") { CHECK(get() == "can't get a reply from " + port.address + ": timed out"); }
  SECTION("the handshake") {
    CHECK(send({.url = "https://" + port.address}) == "can't start TLS with " + port.address + ": timed out");
  }
  SECTION("the body") {
    answer({"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf", ""});
    CHECK(get() == "can't read the reply of " + port.address + ": timed out");
  }
}

TEST_CASE_METHOD(Wire, "a refused connection names the host and not the path") {
  const std::string address = free_address();
  CHECK(send({.url = "http://" + address + "/s3cret"}) == "can't connect to " + address + ": Connection refused");
}

TEST_CASE_METHOD(Wire, "a reply that is cut short, too large or not HTTP is an error") {
  using Row = std::pair<std::string, std::string>;
  const auto [sent, cause] =
      GENERATE(Row{"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf", "it is cut short"},
               Row{"HTTP/1.1 200 OK\r\nContent-Length: 99999999\r\n\r\nand so on", "its body is larger than 1 MiB"},
               Row{reply(http::gzip(std::string(2 << 20, ' ')), "Content-Encoding: gzip\r\n"), "more than 1 MiB"},
               Row{"SSH-2.0-OpenSSH\r\n\r\n", "bad version"});
  answer({sent});
  CHECK_CONTAINS(get(), cause);
}

TEST_CASE_METHOD(Wire, "the server passes requests on, and refuses oversized ones") {
  const net::Server listener(loop, {"127.0.0.1", "0"}, [](const http::Request& request) {
    return http::Response{200, {}, fmt::format("{} {} {}", request.method, request.url, request.body)};
  });
  const std::string url = "http://" + listener.address().text();
  CHECK(send({"POST", url + "/a?b", {}, "body"}) == "POST /a?b body");
  CHECK(send({"GET", url, {{"X-Long", std::string(17'000, 'x')}}}) == "the headers are larger than 16 KiB\n");
  CHECK_THROWS_AS(net::Server(loop, listener.address(), {}), net::ListenError);
}

}  // namespace runnerwatch::test

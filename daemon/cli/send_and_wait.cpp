#include "cli/send_and_wait.h"

#include "net/client.h"

namespace runnerwatch::cli {

http::Result send_and_wait(http::Request request, const std::optional<http::Proxy>& proxy) {
  net::Loop loop;
  net::Client client(loop, {.proxy = proxy});
  http::Result result;
  client.send(std::move(request), [&](const http::Result& reply) {
    result = reply;
    loop.stop();
  });
  loop.run();
  return result;
}

}  // namespace runnerwatch::cli

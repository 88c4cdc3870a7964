#include "cli/send_and_wait.h"

namespace runnerwatch::cli {

http::Result send_and_wait(http::Request request, const net::ClientOptions& options) {
  net::Loop loop;
  net::Client client(loop, options);
  http::Result result;
  client.send(std::move(request), [&](const http::Result& reply) {
    result = reply;
    loop.stop();
  });
  loop.run();
  return result;
}

}  // namespace runnerwatch::cli

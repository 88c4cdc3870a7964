#pragma once

#include "net/client.h"

namespace runnerwatch::net {

// A client's WebSocket of text frames, which only ever answers. Nothing is called once it is destroyed.
class WebSocket {
 public:
  struct Handlers {
    std::function<std::string(std::string_view frame)> answer;  // Empty for none.
    std::function<void(const std::string& why)> ended;
  };

  // The address is wss, or ws to loopback.
  WebSocket(Client& client, const std::string& url, Handlers handlers);
  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;
  ~WebSocket();

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace runnerwatch::net

#include "app/listener.h"

namespace runnerwatch::app {

Listener::Listener(net::Loop& loop, net::Server::Handler handler, net::ServerLimits limits)
    : loop_(loop), handler_(std::move(handler)), limits_(limits) {}

void Listener::move_to(const std::optional<http::Address>& address) {
  if (address == address_) return;
  try {
    open(address);
  } catch (const net::ListenError&) {
    open(address_);
    throw;
  }
  address_ = address;
}

// The old address is given up first, since the new one may include it.
void Listener::open(const std::optional<http::Address>& address) {
  server_.reset();
  if (address) server_.emplace(loop_, *address, handler_, limits_);
}

}  // namespace runnerwatch::app

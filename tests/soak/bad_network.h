#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <random>
#include <thread>

#include "loopback/system.h"

namespace runnerwatch::soak {

// Serves GETs on a loopback port, and spoils about one reply in 40, or in an outage every one.
class BadNetwork {
 public:
  enum class Trouble { none, reset, hang, trickle, cut, html, limit, server_error };
  static constexpr int sorts = 7;
  using Handler = std::function<http::Response(const http::Request&)>;

  BadNetwork(Handler handler, std::uint64_t seed);

  std::string url() const { return "http://" + port_.address; }

  std::atomic<Trouble> outage = Trouble::none;
  std::atomic<std::size_t> requests = 0;
  std::atomic<std::size_t> spoilt = 0;

 private:
  void accept_until(const std::stop_token& stop);
  bool answer(int connection);
  Trouble next_trouble();

  Handler handler_;
  test::RawPort port_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  std::jthread acceptor_;
};

}  // namespace runnerwatch::soak

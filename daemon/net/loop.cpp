#include "net/loop.h"

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace runnerwatch::net {

namespace asio = boost::asio;

struct Loop::State {
  asio::io_context context{1};
  std::optional<asio::thread_pool> worker;
  asio::signal_set signals{context};
  std::function<void(int)> on_signal;
  Time started = wall_clock();
  std::chrono::steady_clock::time_point started_steady = std::chrono::steady_clock::now();

  void await_signal() {
    signals.async_wait([this](boost::system::error_code error, int number) {
      if (error) return;
      await_signal();
      on_signal(number);
    });
  }
};

Loop::Loop() : state_(std::make_unique<State>()) {}

Loop::~Loop() = default;

void Loop::run() {
  state_->context.run();
  state_->context.restart();
}

void Loop::stop() { state_->context.stop(); }

void Loop::in_background(std::function<void()> work, std::function<void()> then) {
  if (!state_->worker) state_->worker.emplace(1);
  asio::post(*state_->worker, [&loop = state_->context, work = std::move(work), then = std::move(then)]() mutable {
    work();
    asio::post(loop, std::move(then));
  });
}

void Loop::on_signals(const std::vector<int>& numbers, std::function<void(int)> handler) {
  for (const int number : numbers) state_->signals.add(number);
  state_->on_signal = std::move(handler);
  state_->await_signal();
}

Time Loop::now() const {
  return state_->started + std::chrono::floor<Duration>(std::chrono::steady_clock::now() - state_->started_steady);
}

asio::io_context& Loop::context() { return state_->context; }

struct Timer::State {
  asio::steady_timer timer;
};

Timer::Timer(Loop& loop) : state_(std::make_unique<State>(asio::steady_timer(loop.context()))) {}

Timer::~Timer() = default;

void Timer::after(Duration delay, std::function<void()> action) {
  state_->timer.expires_after(delay);
  state_->timer.async_wait([action = std::move(action)](boost::system::error_code error) {
    if (!error) action();
  });
}

}  // namespace runnerwatch::net

#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/time.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming): the name is Asio's.
}

namespace runnerwatch::net {

// The one thread's event loop. It must outlive every timer, client and server made from it.
class Loop {
 public:
  Loop();
  ~Loop();

  // Returns after `stop`. An exception that a task lets out leaves through here.
  void run();
  // May be called from any thread.
  void stop();
  // Does `work` on a second thread, one piece at a time, and `then` on the loop. It must not throw.
  void in_background(std::function<void()> work, std::function<void()> then);
  void on_signals(const std::vector<int>& numbers, std::function<void(int)> handler);

  // Unix time when the loop was made, plus steady time since: setting the system's clock moves no deadline.
  Time now() const;

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class Timer {
 public:
  explicit Timer(Loop& loop);
  ~Timer();

  // Replaces what was set before.
  void after(Duration delay, std::function<void()> action);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace runnerwatch::net

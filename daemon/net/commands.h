#pragma once

#include "base/command.h"
#include "net/loop.h"

namespace runnerwatch::net {

// Runs programs beside the loop, each in a process group of its own. They get their input, the daemon's standard
// error, and of its environment only what sets the language, and finds programs, the network and the daemon.
class Commands {
 public:
  explicit Commands(Loop& loop);
  // Kills those that still run.
  ~Commands();

  // Calls the command's `done` once, from the loop, and then `after`.
  void run(Command command, std::function<void()> after);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace runnerwatch::net

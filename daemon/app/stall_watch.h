#pragma once

#include "net/loop.h"

namespace runnerwatch::app {

// Raises `longest` to the time for which it lived. With one thread, all else has waited that long.
class StallWatch {
 public:
  StallWatch(const net::Loop& loop, Duration& longest) : loop_(loop), longest_(longest), began_(loop.now()) {}
  StallWatch(const StallWatch&) = delete;
  StallWatch& operator=(const StallWatch&) = delete;
  ~StallWatch() { longest_ = std::max(longest_, loop_.now() - began_); }

 private:
  const net::Loop& loop_;
  Duration& longest_;
  Time began_;
};

}  // namespace runnerwatch::app

#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace runnerwatch {

// Things, by their places, that are joined directly or through others. A group is known by its first.
class Groups {
 public:
  explicit Groups(std::size_t things) : earlier_(things) { std::iota(earlier_.begin(), earlier_.end(), 0); }

  void join(std::size_t one, std::size_t other) {
    const auto [first, second] = std::minmax({first_of(one), first_of(other)});
    earlier_[second] = first;
  }

  std::size_t first_of(std::size_t thing) {
    while (earlier_[thing] != thing) thing = earlier_[thing] = earlier_[earlier_[thing]];
    return thing;
  }

 private:
  std::vector<std::size_t> earlier_;
};

}  // namespace runnerwatch

#pragma once

#include <span>

#include "compare/comparison.h"

// The results, laid out by kind, pool and runner, with what the tests work out for each.
namespace runnerwatch::compare {

enum class Mark : std::uint8_t { none, good, bad };

struct Trial {
  const Result* result = nullptr;
  const Kind* kind = nullptr;
  Duration usual_length{};        // Of its kind on other runners, or for a pool's test earlier. 0 if that isn't known.
  Time row_began = never;         // Of the bad results of its kind in its pool.
  std::uint32_t peers_timed = 0;  // The passes behind their usual length.
  std::uint32_t place_in_pool = 0;
  bool is_tested = false;  // Its runner has enough results for that.
  bool is_a_runners_fault = false;

  // For the sort that is being tested.
  Mark mark = Mark::none;
  bool is_shared = false;         // It went badly on other runners too.
  bool is_set_aside = false;      // Its runner seems unwell, so it says nothing of what is usual.
  bool may_be_its_repos = false;  // A broken main branch would look the same.
  double chance = 1;              // That it would be bad with nothing wrong. At 1 it is no evidence.

  bool is_bad() const { return mark == Mark::bad; }
  bool speaks_for_peers() const { return mark != Mark::none && !is_set_aside; }
};

// By their ends.
using Trials = std::vector<Trial*>;

struct Table {
  explicit Table(const Results& results);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  std::vector<std::vector<Trial>> of_each_kind;  // Not one block, which the heap would have to grow for.
  Trials in_order;
  std::vector<Trials> kinds;
  std::map<PoolKey, Trials> pools;
  std::map<RunnerKey, Trials> runners;  // Those with a few results, or a full disk.
};

// Each in its order.
std::vector<Trials> by_kind(const Trials& trials);

// For the sorts of failure. Returns whether any is bad.
bool mark_failures(Table& table, Sort sort);

// How often such a job is bad: what has been seen, drawn towards what is usual for any job.
class Rate {
 public:
  explicit Rate(Sort sort) : sort_(sort) {}

  void add(const Trial& trial);
  void add(const Rate& other, double times = 1);
  double chance() const;

 private:
  Sort sort_;
  double jobs_ = 0;
  double bad_ = 0;
};

template <typename Value>
Value median_of(std::vector<Value> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.empty() ? Value{} : *middle;
}

}  // namespace runnerwatch::compare

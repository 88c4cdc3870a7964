#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/scoped_name.h"
#include "base/time.h"

// The last week's results of each kind of job, in a bounded room.
namespace runnerwatch::compare {

// Stands for a repository, a workflow and a job's name.
using KindKey = std::uint64_t;
using RunnerKey = std::uint64_t;
using PoolKey = std::uint32_t;

RunnerKey key_of_runner(const std::string& scope, const std::string& name);
PoolKey key_of_pool(const ScopedName& pool);

// It is stored by its number.
enum class Outcome : std::uint8_t {
  passed,
  own_error,    // A failed test, a compiler's error or the like.
  unread,       // It failed, and its log wasn't read.
  unexplained,  // Its log shows neither an error of the code nor a known fault.
  machine,
  disk_full,
  timed_out,
};

// How a job went. All but the outcome are hashes, and 0 where it isn't known.
struct Traits {
  Outcome outcome = Outcome::passed;
  std::uint32_t change = 0;  // A pull request's branch, else the commit.
  std::uint32_t branch = 0;  // 0 for a pull request, whose code isn't on any branch yet.
  std::uint32_t step = 0;    // That failed.
  std::uint32_t error = 0;   // Of the code.
};

struct Result : Traits {
  PoolKey pool = 0;
  RunnerKey runner = 0;
  std::int64_t id = 0;
  std::int64_t run = 0;
  Time started;
  Time ended;

  bool passed() const { return outcome == Outcome::passed; }
  Duration length() const { return ended - started; }
};

struct Kind {
  KindKey key = 0;
  std::int64_t repo = 0;
  std::string name;
  std::vector<Result> results;  // By their ends.
};

class Results {
 public:
  static constexpr Duration kept_for = 7 * one_day;

  // It replaces an earlier result of the same job. Returns whether that changes anything.
  bool add(KindKey key, std::int64_t repo, const std::string& name, const Result& result);
  // The kinds that run most often give up their oldest first.
  void trim(Time now, std::size_t most);

  const std::map<KindKey, Kind>& kinds() const { return kinds_; }
  std::size_t size() const { return size_; }

 private:
  std::map<KindKey, Kind> kinds_;
  std::size_t size_ = 0;
};

}  // namespace runnerwatch::compare

#pragma once

#include <deque>
#include <stdexcept>
#include <unordered_map>

#include "fleet/facts/reports.h"

// A fleet's past jobs, as JSON Lines: GitHub's own job objects, each with its `repo`.

namespace runnerwatch::replay {

struct RecordedJob : fleet::JobReport {
  std::string repo;
  std::string commit;
  std::string branch;
  std::string cause;  // As a daemon judged it.
  bool is_proposed = false;
};

struct TimeSpan {
  Time from;
  Time to = never;
};

struct RecordedRunner {
  std::string name;
  std::string owner;
  fleet::Labels labels;
  std::vector<TimeSpan> offline;
};

// What `record` adds to the first line, so that every line is still a job.
struct Header {
  Time recorded_at;
  Time watched_from = never;  // From then on, it is known when the runners were offline.
  std::vector<RecordedRunner> static_runners;
};

struct BadLine : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Recording {
 public:
  // Throws BadLine. Of two lines about one job, the one in which it has got further counts.
  void add_line(std::string_view line);

  std::deque<RecordedJob> jobs;  // Without those that never asked for a runner.
  std::optional<Header> header;

 private:
  std::unordered_map<fleet::Id, std::size_t> places_;
};

std::string line_of(const RecordedJob& job, const Header* header);

}  // namespace runnerwatch::replay

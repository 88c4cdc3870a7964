#pragma once

#include <map>
#include <set>

#include "fleet/facts/health.h"
#include "machines/options.h"

namespace runnerwatch::machines {

struct Series {
  struct Point {
    Time at;
    double value = 0;
  };

  std::map<std::string, std::string> labels;
  std::vector<Point> points;  // In order, and at least one.

  // Empty if it has no such label.
  const std::string& operator[](const std::string& label) const;
};

// The moments at which a query is evaluated.
struct Range {
  Time start;
  Time end;
  Duration step{};
};

// Expressions, joined into as few queries as a limit on their length allows.
class Queries {
 public:
  using Maker = std::function<std::string(const std::set<std::string>& runners)>;

  explicit Queries(std::size_t longest) : longest_(longest) {}

  // One that is too long is made for fewer runners at a time. An empty one is left out.
  void add(const std::set<std::string>& runners, const Maker& make);

  std::vector<std::string> texts;

 private:
  std::size_t longest_;
};

// A quoted regular expression that matches just these texts, in any case, and after them `suffix`.
std::string any_of(const std::set<std::string>& texts, std::string_view suffix = "");
std::string in_promql(Duration duration);

http::Request query_at(const Options& options, const std::string& query, Time at);
http::Request query_over(const Options& options, const std::string& query, const Range& range);

std::variant<std::vector<Series>, fleet::Failure> series_in(const http::Result& result);

}  // namespace runnerwatch::machines

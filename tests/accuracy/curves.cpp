#include "accuracy/curves.h"

#include <fmt/format.h>

#include "accuracy/fleets.h"

namespace runnerwatch::accuracy {
namespace {

using Outcome = Score::Outcome;
using Bounds = std::vector<int>;  // Where each column after the first begins.

const Bounds minutes{5, 10, 20};

std::string heading(std::string_view first, const Bounds& bounds, std::string_view unit, std::string_view last = "") {
  std::string titles = fmt::format("| {} | Under {}{} |", first, bounds.front(), unit);
  for (std::size_t n = 1; n < bounds.size(); ++n) titles += fmt::format(" {} to <{} |", bounds[n - 1], bounds[n]);
  titles += fmt::format(" {} or more |{}", bounds.back(), last);
  std::string rule = "|";
  for (auto n = std::ranges::count(titles, '|'); n > 1; --n) rule += "---|";
  return fmt::format("\n{}\n{}\n", titles, rule);
}

template <typename Test>
std::string row(std::string_view name, const Score& score, const Bounds& bounds, Test takes) {
  std::vector<Score::Tally> columns(bounds.size() + 1);
  for (const Outcome& outcome : score.outcomes) {
    const int measure = outcome.size.value_or(static_cast<int>(outcome.length / 1min));
    if (takes(outcome)) columns[std::ranges::upper_bound(bounds, measure) - bounds.begin()].count(outcome.detected);
  }
  std::string line = fmt::format("| {} |", name);
  for (const Score::Tally& each : columns)
    line += each.all == 0 ? " |" : fmt::format(" {}% of {} |", 100 * each.right / each.all, each.all);
  return line;
}

}  // namespace

std::string curves(const Score& score) {
  std::string tables = heading("Fleet", minutes, " min", " False alarms a day |");
  for (const std::string_view fleet : sorts_of_fleet) {
    if (!score.fleets.contains(fleet)) continue;
    const auto [days, false_alarms] = score.fleets.at(fleet);
    tables += row(fleet, score, minutes, [&](const Outcome& each) { return each.fleet == fleet && !each.size; });
    tables += fmt::format(" {:.2f} |\n", static_cast<double>(false_alarms) / days);
  }
  std::map<std::string, bool> has_size;  // By story.
  for (const Outcome& outcome : score.outcomes) has_size[outcome.story] = outcome.size.has_value();
  const auto add_rows = [&](const Bounds& bounds, const auto& belongs) {
    for (const auto& entry : has_size) {
      if (!belongs(entry.first, entry.second)) continue;
      tables += row(entry.first, score, bounds, [&](const Outcome& each) { return each.story == entry.first; }) + "\n";
    }
  };
  const auto is_a_share = [](const std::string& story) { return story.find('%') != std::string::npos; };
  tables += heading("Fault", minutes, " min");
  add_rows(minutes, [](const std::string& /*story*/, bool sized) { return !sized; });
  const Bounds counts{4, 5, 6, 8, 10};
  tables += heading("Count", counts, "");
  add_rows(counts, [&](const std::string& story, bool sized) { return sized && !is_a_share(story); });
  const Bounds shares{50, 100, 130, 200};
  tables += heading("Share", shares, "");
  add_rows(shares, [&](const std::string& story, bool /*sized*/) { return is_a_share(story); });
  return tables;
}

}  // namespace runnerwatch::accuracy

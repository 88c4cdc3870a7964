#include "compare/elsewhere.h"

#include <ranges>

namespace runnerwatch::compare {
namespace {

constexpr std::size_t most_results_looked_at = 200;
constexpr int results_that_show_flakiness = 40;
constexpr int passes_that_make_it_green = 3;

using Earlier = std::vector<const Result*>;  // The newest first.

judge::Elsewhere::Base how_base_fares(const Earlier& earlier, const Result& failure,
                                      std::span<const std::uint32_t> bases) {
  using enum judge::Elsewhere::Base;
  for (const std::uint32_t base : bases) {
    const auto found = std::ranges::find_if(
        earlier, [&](const Result* other) { return other->branch == base && other->outcome <= Outcome::unexplained; });
    if (found == earlier.end()) continue;
    const Result& last = **found;
    if (last.passed()) return passes;
    if (last.step != failure.step) return fails_otherwise;
    if (last.outcome == Outcome::unread || failure.outcome == Outcome::unread) return fails_in_that_step;
    if (last.outcome != failure.outcome) return fails_otherwise;
    if (last.error == 0 || failure.error == 0) return fails_in_that_step;
    return last.error == failure.error ? fails_with_that_error : fails_otherwise;
  }
  return unknown;
}

// On a branch, where a change has been through CI once, a lone failure between two passes is a flake.
void count_flakes(const Earlier& earlier, judge::Elsewhere& elsewhere) {
  std::map<std::uint32_t, std::pair<bool, bool>> next_two;  // By branch, whether they passed.
  for (const Result* result : earlier) {
    if (result->branch == 0 || result->outcome > Outcome::unexplained) continue;
    auto& [next, after_next] = next_two.try_emplace(result->branch, true, false).first->second;
    elsewhere.flakes += result->passed() && !next && after_next ? 1 : 0;
    after_next = std::exchange(next, result->passed());
    if (++elsewhere.runs_on_branches == results_that_show_flakiness) return;
  }
}

}  // namespace

judge::Elsewhere look_elsewhere(const Kind& kind, const Result& failure, std::span<const std::uint32_t> bases,
                                const std::function<bool(std::int64_t job)>& is_the_fleets_fault) {
  Earlier earlier;
  for (const Result& other : kind.results | std::views::reverse) {
    if (other.started > failure.ended || other.change == failure.change) continue;
    if (other.passed() || !is_the_fleets_fault(other.id)) earlier.push_back(&other);
    if (earlier.size() == most_results_looked_at) break;
  }
  judge::Elsewhere elsewhere{.base = how_base_fares(earlier, failure, bases)};
  count_flakes(earlier, elsewhere);
  elsewhere.is_green =
      std::ranges::find_if_not(earlier, &Result::passed) - earlier.begin() >= passes_that_make_it_green;
  return elsewhere;
}

}  // namespace runnerwatch::compare

#include "compare/trials.h"

#include <array>
#include <ranges>

namespace runnerwatch::compare {
namespace {

// Fewer are an ephemeral runner's, or too few to show anything.
constexpr std::ptrdiff_t fewest_results_of_a_runner = 3;

// By sort. A kind of job is taken to be bad so often, as if that had been seen in a few runs.
constexpr std::array usual_rates{0.02, 0.04, 0.07, 0.02};
constexpr double runs_behind_usual_rates = 10;
// However long its record, since bad luck comes in clusters.
constexpr double lowest_chance = 0.007;
// By sort: the share of unread failures that would turn out to be of it.
constexpr std::array shares_of_unread{0.05, 0.3, 1.0, 0.0};

bool is_of_sort(Outcome outcome, Sort sort) {
  switch (outcome) {
    case Outcome::machine: return true;
    case Outcome::unexplained: return sort != Sort::machine;
    case Outcome::own_error:
    case Outcome::unread: return sort == Sort::any_failure;
    default: return false;
  }
}

template <typename Visit>
void each_group(const Trials& trials, std::uint64_t (*key_of)(const Trial&), Visit visit) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  order.reserve(trials.size());
  for (const Trial* trial : trials) order.emplace_back(key_of(*trial), order.size());
  std::ranges::sort(order);
  Trials group;
  for (std::size_t n = 0; n < order.size(); ++n) {
    group.push_back(trials[order[n].second]);
    if (n + 1 < order.size() && order[n + 1].first == order[n].first) continue;
    visit(group);
    group.clear();
  }
}

void sort_by_ends(Trials& trials) {
  std::vector<std::pair<Time, Trial*>> order;
  order.reserve(trials.size());
  for (Trial* trial : trials) order.emplace_back(trial->result->ended, trial);
  std::ranges::sort(order, [](const auto& left, const auto& right) {
    return left.first != right.first ? left.first < right.first : left.second->result->id < right.second->result->id;
  });
  std::ranges::copy(order | std::views::values, trials.begin());
}

}  // namespace

Table::Table(const Results& results) {
  in_order.reserve(results.size());
  for (const auto& [_, kind] : results.kinds()) {
    std::vector<Trial>& trials = of_each_kind.emplace_back();
    trials.reserve(kind.results.size());
    for (const Result& result : kind.results) in_order.push_back(&trials.emplace_back(Trial{&result, &kind}));
    kinds.emplace_back(in_order.end() - std::ssize(trials), in_order.end());
  }
  // Not by their starts: the jobs that fail fast would be alone at the end, while the others still run.
  sort_by_ends(in_order);
  for (Trial* trial : in_order) {
    Trials& of_pool = pools[trial->result->pool];
    trial->place_in_pool = static_cast<std::uint32_t>(of_pool.size());
    of_pool.push_back(trial);
  }
  const auto filled_its_disk = [](const Trial* trial) { return trial->result->outcome == Outcome::disk_full; };
  each_group(
      in_order, [](const Trial& trial) { return trial.result->runner; },
      [&](const Trials& own) {
        if (std::ssize(own) < fewest_results_of_a_runner && std::ranges::none_of(own, filled_its_disk)) return;
        for (Trial* trial : own) trial->is_tested = true;
        runners.emplace_hint(runners.end(), own.front()->result->runner, own);
      });
}

std::vector<Trials> by_kind(const Trials& trials) {
  std::vector<Trials> groups;
  each_group(
      trials, [](const Trial& trial) { return trial.kind->key; },
      [&](const Trials& group) { groups.push_back(group); });
  return groups;
}

bool mark_failures(Table& table, Sort sort) {
  bool any_is_bad = false;
  for (Trial& trial : std::views::join(table.of_each_kind)) {
    trial.mark = trial.result->passed() ? Mark::good : Mark::none;
    if (is_of_sort(trial.result->outcome, sort)) trial.mark = Mark::bad;
    any_is_bad = any_is_bad || trial.is_bad();
  }
  return any_is_bad;
}

void Rate::add(const Trial& trial) {
  const Outcome outcome = trial.result->outcome;
  if (sort_ == Sort::slow) {
    jobs_ += trial.mark == Mark::none ? 0 : 1;
    bad_ += trial.is_bad() ? 1 : 0;
    return;
  }
  ++jobs_;
  const double if_read = is_of_sort(outcome, sort_) ? 1 : 0;
  bad_ += outcome == Outcome::unread ? shares_of_unread.at(static_cast<std::size_t>(sort_)) : if_read;
}

void Rate::add(const Rate& other, double times) {
  jobs_ += times * other.jobs_;
  bad_ += times * other.bad_;
}

double Rate::chance() const {
  const double assumed = usual_rates.at(static_cast<std::size_t>(sort_)) * runs_behind_usual_rates;
  return std::max((bad_ + assumed) / (jobs_ + runs_behind_usual_rates), lowest_chance);
}

}  // namespace runnerwatch::compare

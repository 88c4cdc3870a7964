#include "compare/sequence.h"

#include <array>
#include <cmath>
#include <set>

#include "base/collections.h"

namespace runnerwatch::compare {
namespace {

// Of the jobs that a fault spoils.
constexpr double some = 0.3;
constexpr double nearly_all = 0.95;
// Jobs of one change go badly together. The next two are little news, and the rest none.
constexpr int jobs_counted_of_a_change = 3;
constexpr double chance_of_another = 0.35;
constexpr double share_beyond_one_repo = 0.7;
// A fault is over after a row of passes that it would allow less often than this.
constexpr double luck = 0.001;
// Of other kinds, where it spoilt most jobs of several and those don't come back.
constexpr std::size_t passes_that_end_any_fault = 20;
constexpr std::size_t most_jobs_to_blame_for = 1000;

class Sum {
 public:
  Sum(Sort sort, const Rule& rule, double share) : stretch{sort}, rule_(&rule), share_(share) {}

  void add(const Trial& trial) {
    switch (trial.mark) {
      case Mark::bad: return add_bad(trial);
      case Mark::good: return add_good(trial);
      case Mark::none: return add_unmarked(trial);
    }
  }

  bool has_ended() const { return stretch.is_shown ? stretch.is_over : has_come_to_nothing(); }

  Stretch stretch;
  bool is_suspected = false;

 private:
  void add_bad(const Trial& trial) {
    // It was broken before all this.
    if (trial.chance >= 1 && !stretch.bad.empty() && trial.row_began < stretch.since()) return;
    const int nth = trial.chance < 1 ? ++by_change_[trial.result->change] : 1;
    double chance = nth == 1 ? trial.chance : std::max(trial.chance, chance_of_another);
    if (nth > jobs_counted_of_a_change) chance = 1;
    weigh(trial, std::log(1 + share_ * (1 - chance) / chance));
    if (!trial.is_shared) begin_passes_anew(trial);
    stretch.bad.push_back(trial);
    stretch.evidence = std::max(stretch.evidence, evidence_);
    if (stretch.sort != Sort::slow) steps_.insert(trial.result->step);
    const std::size_t on_its_runner = ++by_runner_[trial.result->runner];
    std::size_t& place = worst_runners_.at(on_its_runner > worst_runners_.front() ? 0 : 1);
    place = std::max(place, on_its_runner);
    stretch.is_shown = stretch.is_shown || (reaches(rule_->threshold) && is_beyond_one_repo());
    is_suspected = is_suspected || reaches(rule_->threshold / 2);
  }

  // Of a mass of like failures only a few logs are read. The rest are no evidence, but are a part of it.
  void add_unmarked(Trial trial) {
    const Result& result = *trial.result;
    if (result.outcome != Outcome::unread || trial.is_a_runners_fault || !steps_.contains(result.step)) return;
    trial.chance = 1;
    trial.is_shared = false;
    trial.row_began = never;
    add_bad(trial);
  }

  void add_good(const Trial& trial) {
    if (rule_->runners > 1 && by_runner_.size() < 3) by_runner_.try_emplace(trial.result->runner);
    weigh(trial, std::log(1 - share_));
    // One that was under way says nothing of a repair.
    const bool is_later = trial.result->started >= stretch.bad.back().result->started;
    if (kinds_.contains(trial.kind)) ++(is_later ? passes_ : earlier_passes_);
    if (kinds_.contains(trial.kind) && is_later && trial.kind->repo != stretch.bad.back().kind->repo)
      ++passes_of_other_repos_;
    other_passes_ += is_later ? 1 : 0;
    if (!is_later && trial.result->started >= stretch.since()) spoils_all_ = false;
    stretch.is_over = is_mended() || has_come_to_nothing();
    if (stretch.is_over) stretch.over_at = trial.result->ended;
  }

  bool has_come_to_nothing() const { return !stretch.is_shown && evidence_ <= 0; }
  bool reaches(double threshold) const {
    return evidence_ >= threshold && kinds_.size() >= rule_->fewest_kinds && is_spread();
  }

  void weigh(const Trial& trial, double evidence) {
    if (rule_->most_of_a_repo > 0 && (trial.may_be_its_repos || evidence < 0)) {
      double& of_repo = by_repo_[trial.kind->repo];
      evidence = std::min(evidence, rule_->most_of_a_repo - of_repo);
      of_repo += evidence;
    }
    evidence_ += evidence;
  }

  // Some repository's main branch is broken most of the time, so the others must show nearly all of it.
  bool is_beyond_one_repo() const {
    double most = 0;
    for (const auto& [_, evidence] : by_repo_) most = std::max(most, evidence);
    return evidence_ - most >= share_beyond_one_repo * rule_->threshold;
  }

  // A repository that goes on failing by itself doesn't keep its pool's fault open.
  void begin_passes_anew(const Trial& trial) {
    const bool is_alone =
        stretch.is_shown && rule_->most_of_a_repo > 0 && trial.kind->repo == stretch.bad.back().kind->repo;
    if (!is_alone) passes_of_other_repos_ = 0;
    earlier_passes_ += std::exchange(passes_, passes_of_other_repos_) - passes_of_other_repos_;
    if (std::exchange(other_passes_, 0) > 0) spoils_all_ = false;
    kinds_.insert(trial.kind);
    stretch.is_over = false;
  }

  // An unwell runner or two are not the pool.
  bool is_spread() const {
    if (rule_->runners < 2) return true;
    const auto [worst, next] = worst_runners_;
    return 4 * (by_runner_.size() > 2 ? worst + next : worst) <= 3 * stretch.bad.size();
  }

  bool is_mended() const {
    const double passing =
        static_cast<double>(earlier_passes_) / static_cast<double>(earlier_passes_ + stretch.bad.size());
    if (passes_ >= rule_->fewest_passes && std::pow(passing, passes_) <= luck) return true;
    if (stretch.sort == Sort::slow || (kinds_.size() == 1 && rule_->runners == 0)) return false;
    if (spoils_all_) return other_passes_ >= std::max<std::size_t>(rule_->fewest_passes, 2);
    return other_passes_ >= passes_ + passes_that_end_any_fault && passing < 0.5;
  }

  const Rule* rule_;
  double share_;
  double evidence_ = 0;
  std::map<std::uint32_t, int> by_change_;
  std::map<std::int64_t, double> by_repo_;
  std::map<RunnerKey, std::size_t> by_runner_;
  std::array<std::size_t, 2> worst_runners_{};  // Their counts of bad results.
  bool spoils_all_ = true;                      // Nothing has passed amid it, so a pass of any kind is news.
  std::set<const Kind*> kinds_;
  std::set<std::uint32_t> steps_;
  std::size_t earlier_passes_ = 0;  // Of those kinds, before the last bad one.
  std::size_t passes_ = 0;          // Likewise, since.
  std::size_t passes_of_other_repos_ = 0;
  std::size_t other_passes_ = 0;  // Of any kind, since.
};

std::optional<Stretch> latest_with_share(const Trials& trials, Sort sort, const Rule& rule, double share) {
  std::optional<Stretch> over;
  std::optional<Sum> sum;
  for (const Trial* trial : trials) {
    if (!sum && trial->is_bad() && trial->chance < 1) sum.emplace(sort, rule, share);
    if (!sum) continue;
    sum->add(*trial);
    if (!sum->has_ended()) continue;
    if (sum->is_suspected) over = std::move(sum->stretch);
    sum.reset();
  }
  return sum && sum->is_suspected ? std::optional(std::move(sum->stretch)) : over;
}

BadJob bad_job(const Trial& trial) { return {trial.result->id, trial.result->run, trial.kind->repo, trial.kind->name}; }

// A few failed tests among crashes are still the changes' own, as is what failed on other runners too.
std::vector<BadJob> jobs_to_blame_for(const Stretch& stretch) {
  const auto is_own = [](const Trial& trial) { return trial.result->outcome == Outcome::own_error; };
  const auto is_read = [](const Trial& trial) { return trial.result->outcome != Outcome::unread; };
  const bool fails_tests =
      2 * std::ranges::count_if(stretch.bad, is_own) >= std::ranges::count_if(stretch.bad, is_read);
  std::vector<BadJob> jobs;
  for (const Trial& trial : std::span(stretch.bad).last(std::min(stretch.bad.size(), most_jobs_to_blame_for))) {
    const bool may_be_own = is_own(trial) || trial.result->outcome == Outcome::unread;
    if (trial.result->passed() || (is_own(trial) && !fails_tests) || (may_be_own && trial.is_shared)) continue;
    jobs.push_back(bad_job(trial));
  }
  return jobs;
}

}  // namespace

std::optional<Stretch> latest_stretch(const Trials& trials, Sort sort, const Rule& rule) {
  std::vector<Stretch> found;
  for (const double share : {some, nearly_all}) {
    if (share == some && rule.spoils_nearly_all) continue;
    if (auto stretch = latest_with_share(trials, sort, rule, share)) found.push_back(std::move(*stretch));
  }
  return best_of(std::move(found));
}

Stretch given_stretch(const Trials& trials, Sort sort, const Rule& rule) {
  Sum sum(sort, rule, nearly_all);
  for (const Trial* trial : trials) {
    sum.add(*trial);
    sum.stretch.is_shown = true;
    if (sum.has_ended()) break;
  }
  return std::move(sum.stretch);
}

std::optional<Stretch> best_of(std::vector<Stretch> stretches) {
  // What is only suspected counts once all that was shown is over.
  Time shown_until = long_ago;
  for (const Stretch& each : stretches) shown_until = std::max(shown_until, each.is_shown ? each.over_at : long_ago);
  std::erase_if(stretches, [&](const Stretch& each) { return !each.is_shown && each.since() < shown_until; });
  if (stretches.empty()) return std::nullopt;
  const Time since = std::ranges::max_element(stretches, {}, &Stretch::last_bad)->since();
  std::erase_if(stretches, [&](const Stretch& each) { return each.last_bad() < since; });
  return std::move(*std::ranges::max_element(stretches, {}, &Stretch::evidence));
}

Fault fault_of(const Stretch& stretch) {
  const Trial& latest = stretch.bad.back();
  Fault fault{.since = never,
              .last_bad = stretch.last_bad(),
              .is_shown = stretch.is_shown,
              .is_over = stretch.is_over,
              .length = latest.result->length(),
              .usual_length = latest.usual_length,
              .latest = bad_job(latest),
              .to_blame_for = jobs_to_blame_for(stretch)};
  std::set<std::int64_t> runs;
  std::set<std::int64_t> repos;
  std::vector<double> paces;
  for (const Trial& trial : stretch.bad) {
    fault.since = std::min(fault.since, trial.result->started);
    fault.time_outs += trial.result->outcome == Outcome::timed_out ? 1 : 0;
    runs.insert(trial.result->run);
    repos.insert(trial.kind->repo);
    if (trial.usual_length > 0s) paces.push_back(to_seconds(trial.result->length()) / to_seconds(trial.usual_length));
  }
  fault.runs = runs.size();
  fault.repos = repos.size();
  fault.pace = median_of(std::move(paces));
  return fault;
}

}  // namespace runnerwatch::compare

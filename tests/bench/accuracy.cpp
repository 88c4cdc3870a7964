#include <atomic>
#include <future>
#include <thread>

#include <fmt/format.h>

#include "accuracy/curves.h"
#include "accuracy/fleets.h"
#include "accuracy/score.h"
#include "base/text.h"

namespace runnerwatch::accuracy {
namespace {

using Kind = Score::Kind;

// The rules and the simulator were tuned on seeds below this.
constexpr int first_untuned_seed = 9216;

Score score_days(Weather weather, int days, int first_seed, int stride, const Adjustment& adjust = {}) {
  std::vector<Score> scores(days);
  std::atomic<int> next = 0;
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (int day = next++; day < days; day = next++)
        scores[day] = score_day(first_seed + day * stride, weather, adjust);
    });
  }
  for (auto& worker : workers) worker.get();
  Score total;
  for (const Score& score : scores) total.add(score);
  return total;
}

Score print_score(Weather weather, int days, int first_seed) {
  fmt::print("\nScoring {} {} fleet-days, from seed {}.\n", days, weather == Weather::calm ? "calm" : "rough",
             first_seed);
  Score score = score_days(weather, days, first_seed, 1);
  for (const std::string& error : score.errors) fmt::print("  {}\n", error);
  fmt::print("\n{:<18}{:>8}{:>8}{:>14}{:>6}\n", "KIND", "FAULTS", "MISSED", "FALSE ALARMS", "LATE");
  for (const auto& [name, kind] : score.kinds) {
    fmt::print("{:<18}{:>8}{:>8}{:>14}{:>6}{}\n", name, kind.faults, kind.missed, kind.false_alarms, kind.late,
               kind.slowest > 0s ? fmt::format("   slowest {:.0f} s", to_seconds(kind.slowest)) : "");
  }
  fmt::print("{:<18}{:>8}{:>8}{:>14}{:>6}\n\n", "all", score.total(&Kind::faults), score.total(&Kind::missed),
             score.total(&Kind::false_alarms), score.total(&Kind::late));
  for (const auto& [what, tally] :
       {std::pair{"starved queues", score.queue_causes}, {"unsuccessful jobs", score.job_causes}}) {
    fmt::print("Right cause for {} of {} {} ({:.2f}%)\n", tally.right, tally.all, what, 100 * tally.share());
  }
  const auto per_fault = [&](std::size_t count) { return static_cast<double>(count) / score.total(&Kind::faults); };
  fmt::print("For each fault: {:.2f} Slack messages, and {:.2f} events for a webhook.\n",
             per_fault(score.slack_messages), per_fault(score.webhook_events));
  fmt::print("Incidents that never ended: {}. Jobs played: {}.\n", score.never_ended, score.jobs);
  return score;
}

// Rough days are measured, and calm ones are held to the targets.
int report(int days, int first_seed) {
  fmt::print("{}", curves(print_score(Weather::rough, days, first_seed)));
  const bool met = print_score(Weather::calm, days, first_seed).meets_targets();
  fmt::print("On calm days the targets are no error, and 99% of the causes. {}\n",
             met ? "They are met." : "THEY ARE NOT MET.");
  return met ? 0 : 1;
}

int report_acting(int days, int first_seed) {
  const ActingScore score = score_days(Weather::rough, days, first_seed, 1, allow_every_action).acting;
  for (const std::string& error : score.errors) fmt::print("  {}\n", error);
  fmt::print(
      "In {} rough days, {} of the {} lost jobs that may be re-run were.\n{} of all {} re-runs were wrong, and {} of "
      "{} drains. Draining saved {} jobs.\n",
      days, score.rerun, score.may_be_rerun, score.wrong_reruns, score.all_reruns, score.wrong_drains, score.drains,
      score.saved_jobs);
  const bool met = 100 * score.rerun >= 95 * score.may_be_rerun && 100 * score.wrong_reruns < score.all_reruns &&
                   100 * score.wrong_drains < days;
  fmt::print("The targets are 95%, under 1%, and under one in 100 days. {}\n",
             met ? "They are met." : "THEY ARE NOT MET.");
  return met ? 0 : 1;
}

template <typename Value>
void sweep_one(int days, const char* name, const std::string& kind, const auto& setting,
               std::initializer_list<Value> values) {
  for (const Value value : values) {
    // These kinds arise in static fleets, which are the first sort.
    Score score = score_days(Weather::calm, days, 0, sorts_of_fleet.size(),
                             [&](core::Options& options) { std::invoke(setting, options.policy.tuning) = value; });
    std::string shown;
    if constexpr (std::is_same_v<Value, Duration>) {
      shown = describe(value);
    } else {
      shown = fmt::to_string(value);
    }
    const Kind& result = score.kinds[kind];
    fmt::print("{:<18}{:>6}{:>8}{:>8}{:>14}\n", name, shown, result.faults, result.missed, result.false_alarms);
  }
}

void sweep(int days) {
  using fleet::Tuning;
  fmt::print("{:<18}{:>6}{:>8}{:>8}{:>14}   in {} days of static fleets\n", "THRESHOLD", "VALUE", "FAULTS", "MISSED",
             "FALSE ALARMS", days);
  sweep_one<std::size_t>(days, "flapping_drops", "runner_flapping", &Tuning::flapping_drops, {2, 3, 4, 6, 8, 10});
  sweep_one<Duration>(days, "stuck_for", "runner_stuck", &Tuning::stuck_for, {5min, 30min, 1h});
  sweep_one<double>(days, "odds", "runner_failing", &Tuning::odds, {50, 500, 5'000, 50'000, 500'000});
}

int run(std::vector<std::string> words) {
  const bool sweeps = !words.empty() && words.front() == "sweep";
  const bool acts = !words.empty() && words.front() == "acting";
  if (sweeps || acts) words.erase(words.begin());
  const int usual_days = sweeps ? 16 : 36;
  const auto days = words.empty() ? usual_days : parse_number<int>(words[0]);
  const auto seed = words.size() < 2 ? first_untuned_seed : parse_number<int>(words[1]);
  if (days < 1 || seed < 0 || words.size() > (sweeps ? 1 : 2)) {
    fmt::print(stderr, "Usage: ./dev bench [acting] [DAYS [FIRST_SEED]], or ./dev bench sweep [DAYS]\n");
    return 64;
  }
  if (acts) return report_acting(*days, *seed);
  if (!sweeps) return report(*days, *seed);
  sweep(*days);
  return 0;
}

}  // namespace
}  // namespace runnerwatch::accuracy

int main(int argc, char** argv) {
  setlinebuf(stdout);
  try {
    return runnerwatch::accuracy::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 70;
  }
}

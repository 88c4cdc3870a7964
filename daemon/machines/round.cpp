#include "machines/round.h"

#include "machines/signals.h"

namespace runnerwatch::machines {
namespace {

constexpr int most_steps = 60;
// VictoriaMetrics refuses one of over 16 KiB. Prometheus takes any, and is spared the many requests.
constexpr std::size_t short_query = 16'000;
constexpr std::size_t most_series_of_a_round = 50'000;
// For so long Prometheus takes a series' last sample to hold.
constexpr Duration life_of_a_sample = 5min;
// Prometheus's default. An event shows only at the next scrape, however often we read GitHub.
constexpr Duration time_between_scrapes = 1min;

}  // namespace

Round::Round(Options options, Losses losses, Time end) : options_(std::move(options)), losses_(std::move(losses)) {
  Time first = end;
  for (const auto& [runner, window] : losses_) {
    runners_.insert(runner);
    first = std::min(first, window.from);
  }
  const Duration step = std::max<Duration>(std::chrono::floor<std::chrono::seconds>((end - first) / most_steps), 1s);
  // VictoriaMetrics and Thanos would move it there, and we would then miss the last point.
  end -= end.time_since_epoch() % step;
  // With a point before the first window, to tell what was so all along.
  range_ = {end - ((end - first) / step + 2) * step, end, step};
  plan_queries();
}

Round::Round(Options options, std::set<std::string> runners, Time now)
    : options_(std::move(options)), runners_(std::move(runners)), range_{now, now} {
  plan_queries();
}

void Round::plan_queries() {
  Queries queries(longest_query_);
  if (knows_locations_) {
    add_signal_queries(queries, directory_, options_.names, range_);
  } else {
    const Duration back = losses_.empty() ? Duration{} : range_.end - range_.start + life_of_a_sample;
    add_identity_queries(queries, runners_, options_.names, back);
  }
  queries_ = std::move(queries.texts);
  answer_.clear();
}

http::Request Round::request() const {
  return knows_locations_ ? query_over(options_, queries_.back(), range_)
                          : query_at(options_, queries_.back(), range_.end);
}

void Round::take(const http::Result& result) {
  const auto* response = std::get_if<http::Response>(&result);
  const bool is_refused = response && holds(std::array{400, 413, 422}, response->status);
  if (is_refused && queries_.back().size() > short_query && std::exchange(longest_query_, short_query) != short_query) {
    plan_queries();
    return;
  }
  auto answer = series_in(result);
  if (auto* failure = std::get_if<fleet::Failure>(&answer)) {
    failure_ = std::move(*failure);
    return;
  }
  // Two queries can be about one machine, where it has several runners.
  for (Series& each : std::get<std::vector<Series>>(answer)) answer_.try_emplace(each.labels, std::move(each.points));
  queries_.pop_back();
  if (answer_.size() > most_series_of_a_round) {
    failure_ = {fleet::Trouble::bad_reply, "Prometheus gives more series than were asked for",
                "Check hosts.prometheus.url."};
    return;
  }
  if (!queries_.empty()) return;
  auto series = list_of(answer_, [](auto& each) { return Series{each.first, std::move(each.second)}; });
  if (!knows_locations_) {
    directory_ = match(runners_, options_.names, series);
    knows_locations_ = true;
    is_done_ = losses_.empty();
    if (!is_done_) plan_queries();
    return;
  }
  const Signals signals(std::move(series));
  for (const auto& [runner, window] : losses_) {
    LostRunner lost{runner, host_name_of(runner, options_.names), window, directory_.at(runner)};
    auto found = infer(lost, signals, range_);
    // What shows late may be the aftermath, so it counts only for want of anything else.
    lost.window.to = window.likeliest + time_between_scrapes;
    if (!found && lost.window.to > window.to) found = infer(lost, signals, range_);
    if (!found) continue;
    found->window = window;
    evidence_[runner] = std::move(*found);
  }
  is_done_ = true;
}

}  // namespace runnerwatch::machines

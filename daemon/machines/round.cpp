#include "machines/round.h"

#include "machines/inference.h"

namespace runnerwatch::machines {
namespace {

constexpr int most_steps = 60;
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
  const Duration step = std::max<Duration>((end - first) / most_steps, 1s);
  // With a point before the first window, to tell what was so all along.
  range_ = {end - ((end - first) / step + 2) * step, end, step};
}

Round::Round(Options options, std::set<std::string> runners, Time now)
    : options_(std::move(options)), runners_(std::move(runners)), range_{now, now} {}

http::Request Round::request() const {
  if (knows_whereabouts_) return query_over(options_, signals_query(directory_, options_.names, range_), range_);
  const Duration back = losses_.empty() ? Duration{} : range_.end - range_.start + life_of_a_sample;
  return query_at(options_, identity_query(runners_, options_.names, back), range_.end);
}

void Round::take(const http::Result& result) {
  auto answer = series_in(result);
  if (auto* failure = std::get_if<fleet::Failure>(&answer)) {
    failure_ = std::move(*failure);
    is_done_ = true;
    return;
  }
  auto& series = std::get<std::vector<Series>>(answer);
  if (!knows_whereabouts_) {
    directory_ = match(runners_, options_.names, series);
    knows_whereabouts_ = true;
    is_done_ = losses_.empty();
    return;
  }
  const Signals signals(std::move(series));
  for (const auto& [runner, window] : losses_) {
    Case lost{runner, host_name_of(runner, options_.names), window, directory_.at(runner)};
    auto found = infer(lost, signals, range_);
    // What shows late may be the aftermath, so it counts only for want of anything else.
    lost.window.to = std::max(window.to, window.likeliest + time_between_scrapes);
    if (!found) found = infer(lost, signals, range_);
    if (!found) continue;
    found->window = window;
    evidence_[runner] = std::move(*found);
  }
  is_done_ = true;
}

}  // namespace runnerwatch::machines

#include "github/poller.h"

#include <array>

#include "github/clock.h"

namespace runnerwatch::github {
namespace {

constexpr std::array priorities{Priority::runners, Priority::deadline, Priority::spare};

// Reads under way at once. Runners have places of their own, in case the others hang.
std::size_t places_for(Priority priority) { return priority == Priority::runners ? 6 : 4; }

std::vector<std::unique_ptr<Watch>> watches_for(fleet::Fleet& fleet) {
  std::vector<std::unique_ptr<Watch>> watches;
  for (const auto make : {runner_watch, group_watch, annotation_watch, version_watch}) watches.push_back(make(fleet));
  if (fleet.policy.focus) {
    watches.push_back(focus_watch(fleet));
  } else {
    for (const auto make : {repo_watch, job_watch, log_watch}) watches.push_back(make(fleet));
  }
  return watches;
}

}  // namespace

Poller::Poller(Options options, fleet::Fleet& fleet)
    : options_(std::move(options)),
      fleet_(fleet),
      budget_(options_, !fleet.policy.single_reading),
      planner_(fleet.policy.interval, fleet.policy.single_reading),
      watches_(watches_for(fleet)) {}

void Poller::reconfigure(Options options) {
  const bool new_token = options.token != options_.token || options.api_url != options_.api_url;
  options_ = std::move(options);
  budget_.reconfigure(options_, new_token);
  if (new_token) credential_ = Credential::untried;
  std::erase_if(active_, [&](Active& active) {
    active.abandoned = true;
    if (!active.in_flight) planner_.finish(active.read, active.fetch.release_cache(), Ending::succeeded, long_ago);
    return !active.in_flight;
  });
  planner_.reconfigure(fleet_.policy.interval);
  planned_at_ = long_ago;
}

std::vector<http::Call> Poller::advance(Time now) {
  if (now >= replan_at()) replan(now);
  std::vector<http::Call> calls;
  for (const Priority priority : priorities) {
    for (auto active = active_.begin(); active != active_.end(); ++active) {
      const bool waits = active->priority == priority && !active->in_flight;
      if (waits && budget_.ready_at(priority, now) <= now) calls.push_back(send(active, now));
    }
    while (next_start(priority, now) <= now) start(priority, now, calls);
  }
  note_delays(now);
  return calls;
}

Time Poller::next_wake(Time now) const {
  Time wake = replan_at();
  for (const Priority priority : priorities) wake = std::min(wake, next_start(priority, now));
  for (const Active& active : active_) {
    if (!active.in_flight) wake = std::min(wake, budget_.ready_at(active.priority, now));
  }
  return wake;
}

bool Poller::exhausted(Time now) const {
  if (std::ranges::any_of(active_, &Active::in_flight) || learnt_since_plan_) return false;
  return reads_left() == 0 || budget_.affordable_at(Priority::deadline, now) > now + 10s;
}

std::uint64_t Poller::replies() const {
  std::uint64_t total = 0;
  for (const auto& [_, count] : request_counts_) total += count;
  return total;
}

Watch& Poller::watch_for(Endpoint endpoint) {
  return **std::ranges::find_if(watches_, [&](const auto& watch) { return watch->reads(endpoint); });
}

// Planning walks the whole fleet, so it waits for a batch of replies unless there is nothing else to do.
Time Poller::replan_at() const {
  if (!learnt_since_plan_) return planned_at_ + fleet_.policy.interval;
  const bool starting = fleet_.policy.single_reading || planned_at_ < fleet_.started + fleet_.policy.interval;
  const Duration batch = std::min<Duration>(fleet_.policy.interval / 10, 3s);
  return starting && active_.empty() ? planned_at_ : planned_at_ + batch;
}

void Poller::replan(Time now) {
  planner_.begin_round();
  for (const auto& watch : watches_) watch->plan(planner_, now);
  planner_.end_round();
  planned_at_ = now;
  learnt_since_plan_ = false;
}

void Poller::note_delays(Time now) {
  const Time first_turn = std::max(planner_.next_turn(Priority::deadline), fleet_.started);
  fleet_.jobs_late_by = first_turn < now ? now - first_turn : Duration{};
  fleet_.reads_resume_at = budget_.ready_at(Priority::runners, now);
  if (fleet_.reads_resume_at <= now) return;
  for (auto& [_, list] : fleet_.lists) {
    const bool read_regularly = !list.on_demand || !list.runners.empty();
    const Time turn = after(fleet_, list.health.last_success, fleet_.policy.interval);
    if (read_regularly && turn <= now) list.held_since = turn;
  }
}

Time Poller::next_start(Priority priority, Time now) const {
  // Until a reply has shown the rate limit, and that the token is good, requests go one by one.
  if (active_.size() >= (credential_ == Credential::untried ? 1 : places_for(priority))) return never;
  Time start = planner_.next_turn(priority);
  if (start == never) return never;
  // GitHub bans a client that keeps sending a bad token.
  if (credential_ == Credential::refused && priority != Priority::runners && !fleet_.policy.single_reading) {
    start = std::max(start, last_other_start_ + fleet_.policy.interval);
  }
  return std::max(start, budget_.ready_at(priority, now));
}

void Poller::start(Priority priority, Time now, std::vector<http::Call>& calls) {
  auto [read, cache] = planner_.take(priority);
  auto query = watch_for(read.endpoint).query(read);
  if (!query) {
    planner_.finish(read, {}, Ending::succeeded, now);
    return;
  }
  if (priority != Priority::runners) last_other_start_ = now;
  Fetch fetch(options_, read.endpoint, std::move(*query), std::move(cache));
  // Half a listing is of no use, so a spare read that has begun is finished as a needed one.
  active_.push_back({std::move(read), std::min(priority, Priority::deadline), std::move(fetch), now});
  calls.push_back(send(std::prev(active_.end()), now));
}

http::Call Poller::send(ActiveList::iterator active, Time now) {
  active->in_flight = true;
  if (active->fetch.at_api()) budget_.on_send(now);
  return {active->fetch.request(),
          [this, active, sent = now](const http::Result& result, Time at) { take(active, result, sent, at); }};
}

void Poller::take(ActiveList::iterator active, const http::Result& result, Time sent, Time now) {
  active->in_flight = false;
  if (active->fetch.at_api()) account_for(active->read.endpoint, result, sent, now);
  const auto outcome = active->abandoned ? Fetch::Outcome() : active->fetch.take(result);
  if (!outcome) return;
  finish(*active, *outcome, now);
  active_.erase(active);
}

void Poller::account_for(Endpoint endpoint, const http::Result& result, Time sent, Time now) {
  const auto* response = std::get_if<http::Response>(&result);
  ++request_counts_[{endpoint, response ? response->status : 0}];
  if (response) fleet_.github_clock_lead = clock_lead(fleet_.github_clock_lead, *response, sent, now);
  if (response && response->status == 401) {
    credential_ = Credential::refused;
  } else if (credential_ == Credential::untried || (response && response->status < 400)) {
    credential_ = Credential::usable;
  }
  budget_.on_result(result, fleet_.github_clock_lead, now);
}

void Poller::finish(Active& active, const Fetch::Outcome& outcome, Time now) {
  Watch& watch = watch_for(active.read.endpoint);
  Ending ending = Ending::succeeded;
  // What it was reading may have been forgotten meanwhile.
  if (!active.abandoned && watch.query(active.read)) {
    if (const auto* failure = std::get_if<fleet::Failure>(&outcome)) {
      ending = watch.failed(active.read, *failure, active.began);
    } else {
      if (active.read.endpoint == Endpoint::runners && fleet_.lists.at(active.read.name).health.failure) {
        planner_.end_back_offs();
      }
      watch.succeeded(active.read, std::get<Listing>(outcome), active.began);
    }
  }
  planner_.finish(active.read, active.fetch.release_cache(), ending, now);
  learnt_since_plan_ = true;
}

}  // namespace runnerwatch::github

#include "github/schedule/channel.h"

#include "crypto/crypto.h"
#include "github/api/reply.h"

namespace runnerwatch::github {

namespace {

bool is_a_search(const Read& read) {
  return read.endpoint == Endpoint::runs && read.caller == Read::for_watching && !read.name.empty();
}

}  // namespace

Watch& SharedState::watch_for(const Read& read) {
  if (read.caller > 0) return inquiries;
  return **std::ranges::find_if(watches, [&](const auto& watch) { return watch->reads(read); });
}

Channel::Channel(std::string name, SharedState& shared, const Options& options)
    : name_(std::move(name)),
      shared_(shared),
      budget_(options, !shared.plan.once),
      planner_(shared.fleet.policy.interval, shared.plan.once) {}

void Channel::connect(const Options& options, const Credential& credential, const std::string& account) {
  const bool is_new = credential != credential_ || options.api_url != access_.api_url;
  budget_.reconfigure(options);
  planner_.reconfigure(shared_.fleet.policy.interval);
  if (!is_new) return;
  abandon_reads();
  const std::string hash =
      crypto::short_hash(options.api_url + (credential.app ? credential.app->id : credential.token));
  auto stored = shared_.stored.budgets.extract(name_);
  budget_.begin(stored && stored.mapped().credential == hash ? std::move(stored.mapped()) : Budget::Memory{hash},
                shared_.fleet.started);
  behind_at_start_ = budget_.memory().behind_by;
  ++connections_;
  credential_ = credential;
  access_ = {options.api_url, credential.token};
  token_state_ = TokenState::untried;
  shared_.observer.take_credential(name_, {});
  login_ = credential.app ? std::make_unique<AppLogin>(options.api_url, *credential.app, account) : nullptr;
}

void Channel::abandon_reads() {
  for (auto active = active_.begin(); active != active_.end();) {
    const auto each = active++;
    each->abandoned = true;
    if (!each->in_flight) finish(each, {}, long_ago);
  }
}

// The reads that a start plans were waiting before it.
Duration Channel::inherited_delay(Time now) const {
  return now < shared_.fleet.started + cadence::relaxed(shared_.fleet.policy) ? behind_at_start_ : Duration{};
}

void Channel::remember_delay(Time now) {
  const Duration behind_by = std::chrono::floor<std::chrono::minutes>(planner_.late_by(Priority::deadline, now));
  budget_.note_delay(std::max(behind_by, inherited_delay(now)));
}

void Channel::advance(Time now, std::vector<http::Call>& calls) {
  if (next_login() <= now) calls.push_back(log_in(now));
  if (awaits_login(now)) return;
  for (const Priority priority : priorities) {
    carry_on(priority, now, calls);
    while (next_start(priority, now) <= now) {
      start(priority, now);
      carry_on(std::min(priority, Priority::deadline), now, calls);
    }
  }
}

Time Channel::next_wake(Time now) const {
  Time wake = next_login();
  if (awaits_login(now)) return wake;
  for (const Priority priority : priorities) wake = std::min(wake, next_start(priority, now));
  for (const Active& active : active_) {
    if (!active.in_flight) wake = std::min(wake, budget_.ready_at(active.priority, now));
  }
  return wake;
}

bool Channel::awaits_a_reply() const {
  const bool logs_in = login_ && login_->token().empty() && !login_->failure();
  return logs_in || std::ranges::any_of(active_, &Active::in_flight);
}

Time Channel::next_login() const { return login_ ? std::max(login_->due_at(), budget_.paused_until()) : never; }

bool Channel::awaits_login(Time now) const { return login_ && !login_->has_token(now) && !login_->failure(); }

Time Channel::next_start(Priority priority, Time now) const {
  const std::size_t places = (budget_.remaining() ? share::places_with_a_limit : share::places_without_a_limit) +
                             (priority == Priority::runners ? share::places_for_runners : 0);
  const auto at_store = std::ranges::count(active_, false, [](const Active& active) { return active.fetch.at_api(); });
  if (priority == Priority::spare && at_store >= share::places_at_log_store) return never;
  if (priority == Priority::past && active_.size() >= share::places_for_the_past) return never;
  // Until a reply has shown the rate limit, and that the token is good, requests go one by one.
  if (active_.size() - static_cast<std::size_t>(std::min(at_store, share::places_at_log_store)) >=
      (token_state_ == TokenState::untried ? 1 : places))
    return never;
  Time start = planner_.next_turn(priority);
  if (start == never) return never;
  // GitHub bans a client that keeps sending a bad token.
  if (token_state_ == TokenState::refused && priority != Priority::runners && !shared_.plan.once)
    start = std::max(start, last_other_start_ + shared_.fleet.policy.interval);
  return std::max(start, budget_.ready_at(priority, now));
}

void Channel::start(Priority priority, Time now) {
  auto [read, cache, why] = planner_.take(priority, now);
  auto query = shared_.watch_for(read).query(read);
  if (!query) {
    planner_.finish(read, {}, ReadResult::succeeded, now);
    return;
  }
  if (auto stored = shared_.stored.caches.extract(read)) cache = std::move(stored.mapped());
  if (is_a_search(read) && cache.pages.empty()) cache = empty_search_;
  if (priority != Priority::runners) last_other_start_ = now;
  if (!query->step_log.empty() && job_logs_left_ > 0) {
    --job_logs_left_;
    query->step_log.clear();
  }
  Fetch fetch(access_, read.endpoint, std::move(*query), std::move(cache));
  // Half a listing is of no use, so a read that has begun is finished as a needed one.
  active_.push_back({std::move(read), std::min(priority, Priority::deadline), priority, std::move(fetch), now, why});
}

void Channel::carry_on(Priority priority, Time now, std::vector<http::Call>& calls) {
  for (auto next = active_.begin(); next != active_.end();) {
    const auto active = next++;
    if (active->priority != priority || active->in_flight) continue;
    if (login_ && !login_->has_token(now)) {
      finish(active, *login_->failure(), now);
    } else if (budget_.ready_at(priority, now) <= now) {
      active->in_flight = true;
      if (active->read.endpoint == Endpoint::runners) asked_for_runners_at_ = now;
      if (active->fetch.at_api()) budget_.on_send(now);
      calls.push_back({active->fetch.request(),
                       [self = shared_from_this(), active, token = access_.token, sent = now](
                           const http::Result& result, Time at) { self->take(active, result, token, sent, at); },
                       active->why});
    }
  }
}

http::Call Channel::log_in(Time now) {
  return {
      login_->request(now, shared_.fleet.github_clock_lead),
      [this, self = shared_from_this(), connection = connections_, sent = now](const http::Result& result, Time at) {
        if (connection != connections_) return;
        count(login_->endpoint(), result, sent, at);
        const bool was_failing = login_->failure().has_value();
        login_->take(result, at, shared_.fleet.github_clock_lead, shared_.fleet.policy.interval);
        access_.token = login_->token();
        if (was_failing && !login_->failure()) planner_.reconfigure(shared_.fleet.policy.interval);
      },
      "the App needs a token"};
}

void Channel::take(ActiveList::iterator active, const http::Result& result, const std::string& token, Time sent,
                   Time now) {
  active->in_flight = false;
  const auto* response = std::get_if<http::Response>(&result);
  if (active->fetch.at_api()) {
    count(active->read.endpoint, result, sent, now);
    // What was said to another token says nothing of this one's limit.
    const bool is_current = token == access_.token || (login_ && !active->abandoned);
    budget_.on_result(active->begun_as, is_current ? result : http::Error(), shared_.fleet.github_clock_lead, sent,
                      now);
    const bool outlived_token = login_ && response && response->status == 401 && !active->abandoned &&
                                (token != access_.token || !login_->has_token(now) || login_->discard_token(now));
    if (outlived_token) return;
    if (is_current) note_token_state(result, now);
  }
  if (const auto outcome = active->abandoned ? Fetch::Outcome() : active->fetch.take(result))
    finish(active, *outcome, now);
}

void Channel::count(Endpoint endpoint, const http::Result& result, Time sent, Time now) {
  const auto* response = std::get_if<http::Response>(&result);
  ++shared_.request_counts[{endpoint, response ? response->status : 0}];
  if (response) shared_.observer.take_clock_lead(clock_lead(shared_.fleet.github_clock_lead, *response, sent, now));
}

void Channel::note_token_state(const http::Result& result, Time now) {
  const auto* response = std::get_if<http::Response>(&result);
  if (response && response->status == 401) {
    token_state_ = TokenState::refused;
  } else if (token_state_ == TokenState::untried || (response && response->status < 400)) {
    token_state_ = TokenState::usable;
  }
  if (!shared_.fleet.credentials.contains(name_) || !response || (response->status != 200 && response->status != 304))
    return;
  fleet::Credential known = shared_.fleet.credentials.at(name_);
  known.answered = true;
  known.hourly_limit = budget_.hourly_limit();
  // An App's tokens are renewed.
  if (const auto expires = login_ ? std::nullopt : token_expiry(*response, now + shared_.fleet.github_clock_lead))
    known.expires = expires;
  shared_.observer.take_credential(name_, known);
}

void Channel::finish(ActiveList::iterator active, const Fetch::Outcome& outcome, Time now) {
  const Read& read = active->read;
  Watch& watch = shared_.watch_for(read);
  ReadResult result = ReadResult::succeeded;
  // Enterprise Server serves no step's log, until an upgrade.
  constexpr int job_logs_after_a_miss = 200;
  if (active->fetch.missed_step_log()) job_logs_left_ = job_logs_after_a_miss;
  // What it was reading may have been forgotten meanwhile.
  if (!active->abandoned && watch.query(read)) {
    if (const auto* failure = std::get_if<fleet::Failure>(&outcome)) {
      result = watch.failed(shared_.observer, read, *failure, active->began);
    } else {
      if (read.endpoint == Endpoint::runners && shared_.fleet.lists.at(read.name).health.failure)
        planner_.end_back_offs();
      watch.succeeded(shared_.observer, read, std::get<Listing>(outcome), active->began);
      shared_.has_long_listing |= read.endpoint == Endpoint::runners && shared_.fleet.lists.at(read.name).is_long();
    }
  }
  Cache cache = active->fetch.release_cache();
  if (is_a_search(read) && !active->abandoned && result == ReadResult::succeeded && cache.pages.size() == 1 &&
      cache.pages.front().size == 0)
    empty_search_.pages = {{.etag = cache.pages.front().etag, .page = cache.pages.front().page}};
  planner_.finish(read, std::move(cache), result, now);
  shared_.learnt_since_plan = true;
  active_.erase(active);
}

}  // namespace runnerwatch::github

#include "github/schedule/poller.h"

namespace runnerwatch::github {
namespace {

// Scopes with the same token share a budget, and so do those under the same installation of an App.
std::string credential_name(const Options& options, const fleet::Fleet& fleet, const std::string& scope) {
  const Credential& credential = options.credential_of(scope);
  if (credential == options.credential) return credential.app ? "app/" + fleet::owner_of(scope) : "default";
  return std::ranges::find_if(fleet.scopes,
                              [&](const auto& other) {
                                return options.credential_of(other.first) == credential &&
                                       (!credential.app || fleet::owner_of(other.first) == fleet::owner_of(scope));
                              })
      ->first;
}

}  // namespace

Poller::Poller(const Options& options, const Plan& plan, fleet::Observer& observer, Kept stored)
    : shared_{observer, observer.fleet(), plan, plan.watches(observer.fleet()), std::move(stored)} {
  const fleet::Fleet& fleet = observer.fleet();
  reconfigure(options);
  if (plan.focus) inquiries().ask(fleet.repos.begin()->second, *plan.focus, Inquiry::Asker::command, fleet.started);
}

void Poller::reconfigure(const Options& options) {
  const fleet::Fleet& fleet = shared_.fleet;
  std::map<std::string, fleet::Credential> in_use;
  auto before = std::exchange(channels_, {});
  const bool watches_the_same = std::exchange(watched_, fleet.policy.watched()) == fleet.policy.watched();
  by_scope_.clear();
  for (const auto& [scope, facts] : fleet.scopes) {
    const std::string name = credential_name(options, fleet, scope);
    std::shared_ptr<Channel>& channel = channels_[name];
    if (!channel) {
      channel = before.contains(name) ? before[name] : std::make_shared<Channel>(name, shared_, options);
      channel->connect(options, options.credential_of(scope), fleet::owner_of(scope));
      if (const fleet::Credential* known = find_in(fleet.credentials, name)) in_use[name] = *known;
      in_use[name].scope = scope;
    }
    by_scope_[scope] = channel.get();
    shared_.observer.use_credential(facts, name);
    // The organisation of a watched repository goes by that repository's credential.
    by_scope_.try_emplace(fleet::owner_of(scope), channel.get());
  }
  for (auto& [name, channel] : before) {
    if (!watches_the_same || !channels_.contains(name)) channel->abandon_reads();
  }
  shared_.observer.take_credentials(std::move(in_use));
  planned_at_ = long_ago;
}

void Poller::start_over(const Options& options) {
  shared_.watches = shared_.plan.watches(shared_.fleet);
  lateness_ = {};
  inquiries().clear();
  shared_.stored.caches.clear();
  reconfigure(options);
}

std::vector<http::Call> Poller::advance(Time now) {
  if (now >= replan_at()) replan(now);
  if (inquiries().has_news() && !shared_.plan.once) inquiries().plan(*this, now);
  std::vector<http::Call> calls;
  for (auto& [_, channel] : channels_) channel->advance(now, calls);
  if (now - lateness_noted_at_ >= cadence::noting_lateness(shared_.fleet.policy) || shared_.plan.once)
    note_lateness(now);
  return calls;
}

Time Poller::next_wake(Time now) const {
  Time wake = shared_.inquiries.has_news() && !shared_.plan.once ? now : replan_at();
  for (const auto& [_, channel] : channels_) wake = std::min(wake, channel->next_wake(now));
  return wake;
}

bool Poller::exhausted(Time now) const {
  return !shared_.learnt_since_plan && std::ranges::all_of(channels_, [&](const auto& entry) {
    const Channel& channel = *entry.second;
    const bool has_reads = channel.reads_under_way() + channel.planner().waiting() > 0;
    return !channel.awaits_a_reply() &&
           (!has_reads || channel.budget().affordable_at(Priority::deadline, now) > now + 10s);
  });
}

std::size_t Poller::reads_left() const {
  std::size_t left = 0;
  for (const auto& [_, channel] : channels_) left += channel->reads_under_way() + channel->planner().waiting();
  return left;
}

std::uint64_t Poller::replies() const {
  return sum_of(shared_.request_counts, [](const auto& count) { return count.second; });
}

std::map<std::string, std::int64_t> Poller::remaining() const {
  std::map<std::string, std::int64_t> all;
  for (const auto& [name, channel] : channels_) {
    if (const auto left = channel->budget().remaining()) all[name] = *left;
  }
  return all;
}

void Poller::each_budget(const std::function<void(const std::string&, const Budget::Memory&)>& visit) const {
  for (const auto& [name, channel] : channels_) visit(name, channel->budget().memory());
}

void Poller::each_cache(const std::function<void(const Read&, const Cache&)>& visit) const {
  for (const auto& [read, cache] : shared_.stored.caches) visit(read, cache);
  for (const auto& [_, channel] : channels_) channel->planner().each_cache(visit);
}

void Poller::plan(const std::string& scope, const Read& read, ReadTimes times) {
  by_scope_.at(scope)->planner().plan(read, times);
}

bool Poller::uses_an_app(const std::string& scope) const { return by_scope_.at(scope)->uses_an_app(); }

bool Poller::has_requests_to_spare(const std::string& scope, Time now) const {
  const Budget& budget = by_scope_.at(scope)->budget();
  return budget.hourly_limit() && budget.affordable_at(Priority::precaution, now) <= now;
}

// It waits for a batch of replies, unless there is nothing else to do.
Time Poller::replan_at() const {
  const fleet::Policy& policy = shared_.fleet.policy;
  if (!shared_.learnt_since_plan) return planned_at_ + policy.interval;
  const bool starting = shared_.plan.once || planned_at_ < shared_.fleet.started + policy.interval;
  const auto is_idle = [](const auto& entry) { return entry.second->reads_under_way() == 0; };
  if (starting && std::ranges::all_of(channels_, is_idle)) return planned_at_;
  const Intervals pause = shared_.fleet.is_large() ? cadence::replanning_when_large : cadence::replanning;
  return planned_at_ + pause.of(std::min(policy.interval, cadence::longest_interval_for_replanning));
}

void Poller::replan(Time now) {
  shared_.observer.note_needs(now);
  for (auto& [_, channel] : channels_) channel->begin_round(now);
  for (const auto& watch : shared_.watches) watch->plan(*this, now);
  inquiries().plan(*this, now);
  for (auto& [_, channel] : channels_) channel->planner().end_round();
  if (now > shared_.fleet.started + cadence::stored_pages(shared_.fleet.policy)) shared_.stored.caches.clear();
  planned_at_ = now;
  shared_.learnt_since_plan = false;
}

void Poller::note_lateness_of(const std::string& scope, Time now) {
  const fleet::Policy& policy = shared_.fleet.policy;
  const Channel& channel = *by_scope_.at(scope);
  const Budget& budget = channel.budget();
  const auto late_by = [&](Priority priority) { return channel.planner().late_by(priority, now); };
  fleet::Lateness::OfScope& late = lateness_.scopes[scope];
  late.queues = late_by(Priority::deadline);
  // What a precaution would have found, the next read for a deadline finds.
  const Duration without_precautions = discovery_period(policy) + policy.interval - policy.detect.offline_after;
  const Duration outcomes = late_by(Priority::outcome);
  // A large fleet's first pass takes from the whole of the next hour, which passes by itself.
  const bool is_starting = now < shared_.fleet.started + cadence::first_pass_paid_off(policy);
  const Duration excused =
      cadence::lateness_after_a_start(policy) * std::max<std::int64_t>(std::ssize(shared_.fleet.repos), 300) / 300;
  late.failures = is_starting && outcomes < excused ? Duration{} : outcomes;
  late.lost_jobs = std::max(outcomes, std::min(late_by(Priority::precaution), without_precautions));
  late.runners = {};
  for (const fleet::RunnerList* list : fleet::essential_lists(shared_.fleet, scope)) {
    const Time expected =
        after(shared_.fleet, list->health.last_success, list->period(policy.interval)) + policy.interval;
    if (!list->health.failure) late.runners = std::max(late.runners, now - expected);
  }
  late.reads_resume_at = budget.ready_at(Priority::runners, now);
  if (budget.affordable_at(Priority::outcome, now) > now) late.short_of_budget_at = now;
  if (budget.takes_the_whole_hour(now)) late.took_the_whole_hour_at = now;
  // The count begins again at the reset, while the delay that they have caused lasts.
  const bool has_caught_up = std::max(late.queues, outcomes) <= cadence::close_enough(policy);
  late.spent_by_others = std::max(budget.spent_by_others(), has_caught_up ? 0 : late.spent_by_others);
  late.reply_time = budget.usual_reply_time();
}

void Poller::note_lateness(Time now) {
  const fleet::Fleet& fleet = shared_.fleet;
  lateness_noted_at_ = now;
  for (auto& [_, channel] : channels_) channel->remember_delay(now);
  std::optional<fleet::Visibility> visibility;
  for (const auto& [name, _] : fleet.scopes) {
    note_lateness_of(name, now);
    fleet::Lateness::OfScope& late = lateness_.scopes[name];
    const bool is_behind = late.worst() > fleet.policy.detect.blind_after && !shared_.plan.once;
    if (is_behind && !visibility) visibility.emplace(fleet, lateness_, now);
    // Catching up after a blackout is no lateness of its own, unless that lasts too.
    late.behind_since = is_behind && !visibility->is_blacked_out(name) ? std::min(late.behind_since, now) : never;
  }
  std::erase_if(lateness_.lists, [&](const auto& entry) { return !fleet.lists.contains(entry.first); });
  for (const auto& [owner, list] : fleet.lists) {
    const bool read_regularly = !list.on_demand || !list.runners.empty();
    const Time turn = after(fleet, list.health.last_success, list.period(fleet.policy.interval));
    const Channel& channel = *by_scope_.at(list.scope);
    // A list that is still read, a page now and then, is late and not held.
    if (read_regularly && turn <= now && channel.budget().ready_at(Priority::runners, now) > now)
      lateness_.lists[owner] = {std::max(turn, channel.asked_for_runners_at()), list.health.read_at()};
  }
}

}  // namespace runnerwatch::github

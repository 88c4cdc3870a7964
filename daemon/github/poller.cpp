#include "github/poller.h"

#include <utility>

#include "fleet/observe.h"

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

Poller::Poller(const Options& options, const Plan& plan, fleet::Fleet& fleet, KeptPages kept)
    : shared_{fleet, plan, plan.watches(fleet)} {
  for (auto& [key, page] : kept) {
    shared_.stored_caches[{.endpoint = Endpoint::runs, .id = key.first, .name = key.second}].pages = {
        {.url = std::move(page.url),
         .etag = std::move(page.etag),
         .next = std::move(page.next),
         .page = {std::move(page.runs), page.total_count},
         .size = page.size}};
  }
  reconfigure(options);
}

void Poller::reconfigure(const Options& options) {
  fleet::Fleet& fleet = shared_.fleet;
  auto before = std::exchange(channels_, {});
  for (auto& [_, channel] : before) channel->abandon_reads();
  by_scope_.clear();
  for (const auto& [scope, _] : fleet.scopes) {
    const std::string name = credential_name(options, fleet, scope);
    std::shared_ptr<Channel>& channel = channels_[name];
    if (!channel) {
      channel = before.contains(name) ? before[name] : std::make_shared<Channel>(name, shared_, options);
      channel->connect(options, options.credential_of(scope), fleet::owner_of(scope));
      fleet.credentials[name].scope = scope;
    }
    by_scope_[scope] = channel.get();
    fleet.scopes.at(scope).credential = name;
    // The organisation of a watched repository goes by that repository's credential.
    by_scope_.try_emplace(fleet::owner_of(scope), channel.get());
  }
  std::erase_if(fleet.credentials, [&](const auto& entry) { return !channels_.contains(entry.first); });
  planned_at_ = long_ago;
}

void Poller::start_over(const Options& options) {
  shared_.watches = shared_.plan.watches(shared_.fleet);
  lateness_ = {};
  shared_.stored_caches.clear();
  reconfigure(options);
}

std::vector<http::Call> Poller::advance(Time now) {
  if (now >= replan_at()) replan(now);
  std::vector<http::Call> calls;
  for (auto& [_, channel] : channels_) channel->advance(now, calls);
  if (now - lateness_noted_at_ >= cadence::noting_lateness(shared_.fleet.policy) || shared_.plan.once)
    note_lateness(now);
  return calls;
}

Time Poller::next_wake(Time now) const {
  Time wake = replan_at();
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
  std::uint64_t total = 0;
  for (const auto& [_, count] : shared_.request_counts) total += count;
  return total;
}

std::map<std::string, std::int64_t> Poller::remaining() const {
  std::map<std::string, std::int64_t> all;
  for (const auto& [name, channel] : channels_) {
    if (const auto left = channel->budget().remaining()) all[name] = *left;
  }
  return all;
}

void Poller::each_kept_page(const std::function<void(const KeptPages::key_type&, const KeptPage&)>& visit) const {
  const auto keep = [&](const Read& read, const Cache& cache) {
    if (read.endpoint != Endpoint::runs || cache.pages.empty() || cache.pages.front().etag.empty()) return;
    const Cache::Entry& first = cache.pages.front();
    visit({read.id, read.name}, {first.url, first.etag, first.next, first.size, first.page.total_count,
                                 std::get<std::vector<fleet::RunReport>>(first.page.items)});
  };
  for (const auto& [read, cache] : shared_.stored_caches) keep(read, cache);
  for (const auto& [_, channel] : channels_) channel->planner().each_cache(keep);
}

void Poller::plan(const std::string& scope, const Read& read, Turn turn) {
  by_scope_.at(scope)->planner().plan(read, turn);
}

bool Poller::uses_an_app(const std::string& scope) const { return by_scope_.at(scope)->uses_an_app(); }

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
  fleet::note_needs(shared_.fleet, now);
  for (auto& [_, channel] : channels_) channel->planner().begin_round(now);
  for (const auto& watch : shared_.watches) watch->plan(*this, now);
  for (auto& [_, channel] : channels_) channel->planner().end_round();
  std::erase_if(shared_.stored_caches, [&](const auto& entry) {
    const fleet::Repo* repo = find_in(shared_.fleet.repos, entry.first.id);
    return !repo || (!entry.first.name.empty() && !repo->search_before);
  });
  planned_at_ = now;
  shared_.learnt_since_plan = false;
}

void Poller::note_lateness(Time now) {
  const fleet::Fleet& fleet = shared_.fleet;
  lateness_noted_at_ = now;
  for (const auto& [name, _] : fleet.scopes) {
    const Channel& channel = *by_scope_.at(name);
    const auto late_by = [&](Priority priority) { return channel.planner().late_by(priority, now); };
    // What a precaution would have found, the next read for a deadline finds.
    const Duration without_precautions =
        discovery_period(fleet.policy) + fleet.policy.interval - fleet.policy.detect.offline_after;
    lateness_.scopes[name] = {
        late_by(Priority::deadline),
        std::max(late_by(Priority::outcome), std::min(late_by(Priority::precaution), without_precautions)),
        channel.budget().ready_at(Priority::runners, now)};
  }
  std::erase_if(lateness_.lists, [&](const auto& entry) { return !fleet.lists.contains(entry.first); });
  for (const auto& [owner, list] : fleet.lists) {
    const bool read_regularly = !list.on_demand || !list.runners.empty();
    const Time turn = after(fleet, list.health.last_success, list.period(fleet.policy.interval));
    if (read_regularly && turn <= now && by_scope_.at(list.scope)->budget().ready_at(Priority::runners, now) > now)
      lateness_.lists[owner] = {turn, list.health.read_at()};
  }
}

}  // namespace runnerwatch::github

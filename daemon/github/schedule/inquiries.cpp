#include "github/schedule/inquiries.h"

namespace runnerwatch::github {
namespace {

constexpr std::size_t most_inquiries = 32;
constexpr std::size_t most_runs_looked_at = 20;
// Most are answered with fewer.
constexpr std::size_t usual_reads_of_an_inquiry = 15;
// A client waits 15 s for a reply.
constexpr Duration longest_inquiry = 10s;

Read unnumbered(Read read) {
  read.caller = Read::for_watching;
  return read;
}

}  // namespace

bool Inquiries::Entry::is_under_way(Time now) const {
  return (!is_rationed || now < began + longest_inquiry) &&
         std::ranges::any_of(inquiry.wants(), [&](const auto& want) { return granted.contains(want.first); });
}

std::size_t Inquiries::reads_left(const fleet::Repo& repo, Time now) {
  if (scopes_with_spare_requests_.contains(repo.scope)) return SIZE_MAX;
  while (!granted_at_.empty() && granted_at_.front() <= now - 1h) granted_at_.pop_front();
  const fleet::Scope* scope = find_in(fleet_.scopes, repo.scope);
  const fleet::Credential* credential = scope ? find_in(fleet_.credentials, scope->credential) : nullptr;
  const std::int64_t limit = credential ? credential->hourly_limit.value_or(share::usual_hourly_limit) : 0;
  const auto allowance = static_cast<std::size_t>(static_cast<double>(limit) * share::of_visitors);
  return allowance - std::min(granted_at_.size(), allowance);
}

void Inquiries::note_grant(const fleet::Repo& repo, Time now) {
  if (!scopes_with_spare_requests_.contains(repo.scope)) granted_at_.push_back(now);
}

// Many that each get a little would all go unanswered.
bool Inquiries::has_room_for_another(const fleet::Repo& repo, Time now) {
  constexpr std::size_t most_under_way = 4;
  const auto under_way = static_cast<std::size_t>(
      std::ranges::count_if(entries_, [&](const auto& entry) { return entry.second.is_under_way(now); }));
  return under_way == 0 ||
         (under_way < most_under_way && reads_left(repo, now) >= (under_way + 1) * usual_reads_of_an_inquiry);
}

void Inquiries::look_at(const fleet::Run& run, Time now) {
  const fleet::Repo& repo = fleet_.repos.at(run.repo);
  const bool is_fresh =
      run.health.read_at() > now - cadence::close_enough(fleet_.policy) || fleet::is_told_by_webhooks(fleet_, run);
  // Half of the allowance is left for questions.
  if (is_fresh || looked_at_.size() >= most_runs_looked_at || reads_left(repo, now) <= granted_at_.size()) return;
  if (!looked_at_.try_emplace(run.id, now).second) return;
  note_grant(repo, now);
  has_news_ = true;
}

void Inquiries::grant_reads(Entry& entry, Time now) {
  entry.inquiry.reconsider(fleet_);
  for (const auto& [read, _] : entry.inquiry.wants()) {
    const bool is_spent =
        entry.granted.size() >= share::reads_of_a_visitor || reads_left(entry.inquiry.repo(), now) == 0;
    if (entry.is_rationed && (is_spent || now >= entry.began + longest_inquiry)) return;
    if (entry.granted.insert(read).second && entry.is_rationed) note_grant(entry.inquiry.repo(), now);
  }
}

Inquiries::Answer Inquiries::ask(const fleet::Repo& repo, const Focus& focus, Inquiry::Asker asker, Time now) {
  const Duration answer_holds = longest_inquiry + std::min<Duration>(fleet_.policy.interval, 10s);
  for (auto& [_, entry] : entries_) {
    const bool is_same = entry.inquiry.repo().id == repo.id && entry.inquiry.focus() == focus;
    const bool is_recent = !entry.granted.empty() && now < entry.began + answer_holds;
    if (!is_same || (entry.is_rationed && !is_recent)) continue;
    grant_reads(entry, now);
    if (entry.is_under_way(now)) return {&entry.inquiry, false};
    entry.answered_at = std::min(entry.answered_at, now);
    if (!entry.is_rationed || now <= entry.answered_at + fleet_.policy.interval / 3) return {&entry.inquiry};
  }
  if (!has_room_for_another(repo, now)) return {nullptr, false};
  Inquiry inquiry(fleet_, repo, focus, asker, now);
  for (const auto& [_, earlier] : entries_) inquiry.learn_from(earlier.inquiry);
  std::erase_if(entries_, [&](const auto& entry) {
    return entry.second.inquiry.repo().id == repo.id && entry.second.inquiry.focus() == focus;
  });
  if (entries_.size() == most_inquiries)
    entries_.erase(std::ranges::find_if(entries_, [&](const auto& entry) { return !entry.second.is_under_way(now); }));
  Entry& entry = entries_.emplace(++last_number_, Entry{std::move(inquiry), now, asker == Inquiry::Asker::api_client})
                     .first->second;
  grant_reads(entry, now);
  has_news_ = true;
  return {&entry.inquiry, !entry.is_under_way(now)};
}

void Inquiries::plan(Agenda& agenda, Time now) {
  has_news_ = false;
  scopes_with_spare_requests_.clear();
  for (const auto& [scope, _] : fleet_.scopes) {
    if (agenda.has_requests_to_spare(scope, now)) scopes_with_spare_requests_.insert(scope);
  }
  std::erase_if(looked_at_, [&](const auto& entry) {
    const fleet::Run* run = find_in(fleet_.runs, entry.first);
    return !run || run->health.read_at() >= entry.second || entry.second < now - fleet_.policy.interval;
  });
  for (const auto& [id, at] : looked_at_)
    agenda.plan(scope_of(fleet_.runs.at(id)), {.endpoint = Endpoint::jobs, .id = id},
                {{at, "someone is looking at it"}});

  std::erase_if(entries_, [&](const auto& entry) {
    const bool is_old =
        entry.second.is_rationed && entry.second.began < now - cadence::lively(fleet_.policy) - longest_inquiry;
    return is_old || !fleet_.repos.contains(entry.second.inquiry.repo().id);
  });
  for (auto& [number, entry] : entries_) {
    if (entry.is_rationed && now >= entry.began + longest_inquiry) continue;
    grant_reads(entry, now);
    for (const auto& want : entry.inquiry.wants()) {
      if (!entry.granted.contains(want.first)) continue;
      Read read = want.first;
      read.caller = number;
      agenda.plan(fleet_.repos.at(entry.inquiry.repo().id).scope, read,
                  {.due = {entry.began, "it is to be explained"}, .leeway = Leeway::least});
    }
  }
}

std::optional<Query> Inquiries::query(const Read& read) const {
  const Entry* entry = find_in(entries_, read.caller);
  const Query* wanted = entry ? find_in(entry->inquiry.wants(), unnumbered(read)) : nullptr;
  if (!wanted) return std::nullopt;
  Query query = *wanted;
  query.is_kept = false;
  return query;
}

void Inquiries::succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) {
  entries_.at(read.caller).inquiry.succeeded(observer, unnumbered(read), listing, at);
  has_news_ = true;
}

ReadResult Inquiries::failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time /*at*/) {
  entries_.at(read.caller).inquiry.failed(observer.fleet(), unnumbered(read), failure);
  has_news_ = true;
  return ReadResult::failed;
}

}  // namespace runnerwatch::github

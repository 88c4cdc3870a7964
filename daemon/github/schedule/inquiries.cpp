#include "github/schedule/inquiries.h"

namespace runnerwatch::github {
namespace {

constexpr std::size_t most_inquiries = 16;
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

std::size_t Inquiries::allowance(const fleet::Repo& repo) const {
  const fleet::Scope* scope = find_in(fleet_.scopes, repo.scope);
  const fleet::Credential* credential = scope ? find_in(fleet_.credentials, scope->credential) : nullptr;
  const std::int64_t limit = credential ? credential->hourly_limit.value_or(share::usual_hourly_limit) : 0;
  return static_cast<std::size_t>(static_cast<double>(limit) * share::of_visitors);
}

void Inquiries::grant_reads(Entry& entry, Time now) {
  while (!granted_at_.empty() && granted_at_.front() <= now - 1h) granted_at_.pop_front();
  entry.inquiry.reconsider(fleet_);
  for (const auto& [read, _] : entry.inquiry.wants()) {
    const bool is_spent =
        entry.granted.size() >= share::reads_of_a_visitor || granted_at_.size() >= allowance(entry.inquiry.repo());
    if (entry.is_rationed && (is_spent || now >= entry.began + longest_inquiry)) return;
    if (entry.granted.insert(read).second && entry.is_rationed) granted_at_.push_back(now);
  }
}

Inquiries::Answer Inquiries::ask(const fleet::Repo& repo, Focus focus, Inquiry::Asker asker, Time now) {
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
  Inquiry inquiry(fleet_, repo, focus, asker, now);
  for (const auto& [_, earlier] : entries_) inquiry.learn_from(earlier.inquiry);
  std::erase_if(entries_, [&](const auto& entry) {
    return entry.second.inquiry.repo().id == repo.id && entry.second.inquiry.focus() == focus;
  });
  if (entries_.size() == most_inquiries) {
    const auto done =
        std::ranges::find_if(entries_, [&](const auto& entry) { return !entry.second.is_under_way(now); });
    if (done == entries_.end()) return {};
    entries_.erase(done);
  }
  Entry& entry =
      entries_.emplace(++last_number_, Entry{std::move(inquiry), now, asker == Inquiry::Asker::visitor}).first->second;
  grant_reads(entry, now);
  has_news_ = true;
  return {&entry.inquiry, !entry.is_under_way(now)};
}

void Inquiries::plan(Agenda& agenda, Time now) {
  has_news_ = false;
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

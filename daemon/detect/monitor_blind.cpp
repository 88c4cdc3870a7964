
#include "detect/detector.h"

namespace runnerwatch::detect::monitor_blind {
namespace {

using fleet::Source;
using fleet::SourceView;
using fleet::Trouble;

constexpr std::string_view kind = "monitor_blind";
constexpr std::string_view some_repositories = "repositories";
// GitHub's errors for one repository mostly pass sooner.
constexpr Duration patience_with_a_repository = 1h;

std::string_view cause_of(Trouble trouble) {
  switch (trouble) {
    case Trouble::unreachable: return "unreachable";
    case Trouble::unauthorized: return "unauthorized";
    case Trouble::forbidden:
    case Trouble::not_found: return "refused";
    case Trouble::rate_limited: return "rate_limited";
    case Trouble::server_error: return "server_error";
    case Trouble::bad_reply: break;
  }
  return "bad_reply";
}

Finding blackout(const fleet::Overview& overview, const std::vector<const SourceView*>& unseen) {
  const SourceView& first = **std::ranges::min_element(unseen, {}, &SourceView::blind_since);
  Finding finding{.key = {std::string(kind), first.scope},
                  .severity = Severity::critical,
                  .cause = std::string(cause_of(first.why_blind().trouble)),
                  .since = first.blind_since,
                  .confirmed_at = overview.now};
  const Time resume_at = overview.visibility.lateness_of(first.scope).reads_resume_at;
  Blindness blindness{.failure = first.why_blind(), .all_reads_wait = resume_at > overview.now};
  for (const SourceView* source : unseen) {
    blindness.sources.push_back(source->kind);
    finding.clues.push_back({.kind = source->health.last_success ? Clue::Kind::last_read : Clue::Kind::never_read,
                             .name = std::string(name_of(source->kind)),
                             .at = source->health.read_at()});
  }
  if (blindness.all_reads_wait) finding.clues.push_back({.kind = Clue::Kind::reading_resumes, .at = resume_at});
  finding.details = std::move(blindness);
  return finding;
}

std::vector<const SourceView*> unseen_sources(const fleet::Overview& overview, const std::string& scope) {
  std::vector<const SourceView*> unseen;
  for (const SourceView& source : overview.visibility.sources()) {
    if (source.scope == scope && source.essential() && source.blind_since != never) unseen.push_back(&source);
  }
  return unseen;
}

std::optional<Finding> unread_repositories(const fleet::Overview& overview, const std::string& scope) {
  std::vector<const fleet::Repo*> unread;
  for (const auto& [_, repo] : overview.fleet.repos) {
    if (repo.scope == scope && repo.failing_alone_since <= overview.now - patience_with_a_repository)
      unread.push_back(&repo);
  }
  if (unread.empty()) return std::nullopt;
  const fleet::Repo& first = *std::ranges::min(unread, {}, &fleet::Repo::failing_alone_since);
  Finding finding{.key = {std::string(kind), scope, std::string(some_repositories)},
                  .cause = std::string(cause_of(first.health.failure->trouble)),
                  .since = first.failing_alone_since,
                  .confirmed_at = overview.now,
                  .details = Blindness{.repos = unread.size(), .failure = *first.health.failure}};
  for (const fleet::Repo* repo : unread)
    finding.clues.push_back(
        {.kind = Clue::Kind::repo_unreadable, .name = repo->health.failure->message, .repo = repo->name});
  return finding;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& /*open*/) {
  std::vector<Finding> findings;
  for (const auto& [scope, _] : overview.fleet.scopes) {
    if (overview.visibility.is_blacked_out(scope)) {
      findings.push_back(blackout(overview, unseen_sources(overview, scope)));
    } else if (auto some = unread_repositories(overview, scope)) {
      findings.push_back(std::move(*some));
    }
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  if (overview.visibility.worst(last.key.scope) == fleet::Sight::blind) return std::nullopt;
  const auto is_unread = [&](const auto& entry) {
    return entry.second.scope == last.key.scope && !entry.second.health.up() && !entry.second.health.refused();
  };
  if (last.key.subject == some_repositories && std::ranges::any_of(overview.fleet.repos, is_unread))
    return std::nullopt;
  return Ending{Resolution::recovered};
}

}  // namespace

Detector detector() { return {.kind = kind, .find = find, .end = end}; }

}  // namespace runnerwatch::detect::monitor_blind

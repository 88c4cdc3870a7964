#include <fmt/format.h>

#include "base/text.h"
#include "detect/detector.h"

namespace runnerwatch::detect {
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

Finding describe_blindness(const fleet::Survey& survey, const std::vector<const SourceView*>& unseen) {
  const SourceView& first = **std::ranges::min_element(unseen, {}, &SourceView::blind_since);
  const bool runners_unseen = unseen.front()->kind == Source::runners;
  Finding finding{.key = {std::string(kind), first.scope},
                  .severity = Severity::critical,
                  .cause = std::string(cause_of(first.why_blind().trouble)),
                  .title = fmt::format("monitoring blackout in {}", first.scope),
                  .advice = first.why_blind().remedy,
                  .since = first.blind_since,
                  .confirmed_at = survey.now};
  std::vector<std::string> parts;
  for (const SourceView* source : unseen) {
    parts.emplace_back(name_of(source->kind));
    const auto& read_at = source->health.last_success;
    finding.evidence.push_back(
        fmt::format("Its {} were {}.", name_of(source->kind),
                    read_at ? "last read at " + readable_time(*read_at) : "not read since the start"));
  }
  const Time resume_at = survey.visibility.lateness_of(first.scope).reads_resume_at;
  const bool all_reads_wait = resume_at > survey.now;
  if (all_reads_wait) finding.evidence.push_back(fmt::format("Reading resumes at {}.", readable_time(resume_at)));
  finding.summary =
      fmt::format("The {} of {} can't be read: {}", name_some(parts), first.scope, first.why_blind().message);
  std::string_view missed = runners_unseen ? "Dead or outdated runners" : "Stuck jobs";
  if (unseen.size() > 1 || all_reads_wait) missed = "Dead runners and stuck jobs";
  finding.impact = fmt::format("{} would go unnoticed. Open incidents stay as they were last seen.", missed);
  return finding;
}

std::vector<const SourceView*> unseen_sources(const fleet::Survey& survey, const std::string& scope) {
  std::vector<const SourceView*> unseen;
  for (const SourceView& source : survey.visibility.sources()) {
    if (source.scope == scope && source.essential() && source.blind_since != never) unseen.push_back(&source);
  }
  return unseen;
}

std::optional<Finding> unread_repositories(const fleet::Survey& survey, const std::string& scope) {
  std::vector<const fleet::Repo*> unread;
  for (const auto& [_, repo] : survey.fleet.repos) {
    if (repo.scope == scope && repo.failing_alone_since <= survey.now - patience_with_a_repository)
      unread.push_back(&repo);
  }
  if (unread.empty()) return std::nullopt;
  std::vector<std::string> names(unread.size());
  std::ranges::transform(unread, names.begin(), &fleet::Repo::name);
  const fleet::Repo& first = *std::ranges::min(unread, {}, &fleet::Repo::failing_alone_since);
  return Finding{
      .key = {std::string(kind), scope, std::string(some_repositories)},
      .cause = std::string(cause_of(first.health.failure->trouble)),
      .title = fmt::format("unreadable repositories in {}", scope),
      .summary = fmt::format("The jobs of {} can't be read", count_of(names.size(), "repository", "repositories")),
      .impact = "Stuck and lost jobs there would go unnoticed. The other repositories are read as usual.",
      .evidence = {fmt::format("{}: {}.", name_some(names), first.health.failure->message)},
      .advice = first.health.failure->remedy,
      .since = first.failing_alone_since,
      .confirmed_at = survey.now};
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& /*open*/) {
  std::vector<Finding> findings;
  for (const auto& [scope, _] : survey.fleet.scopes) {
    if (survey.visibility.is_blacked_out(scope)) {
      findings.push_back(describe_blindness(survey, unseen_sources(survey, scope)));
    } else if (auto some = unread_repositories(survey, scope)) {
      findings.push_back(std::move(*some));
    }
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  if (survey.visibility.worst(last.key.scope) == fleet::Sight::blind) return std::nullopt;
  const auto is_unread = [&](const auto& entry) {
    return entry.second.scope == last.key.scope && !entry.second.health.up() && !entry.second.health.refused();
  };
  if (last.key.subject == some_repositories && std::ranges::any_of(survey.fleet.repos, is_unread)) return std::nullopt;
  return Ending{Resolution::recovered, fmt::format("The runners and jobs of {} can be read again.", last.key.scope)};
}

Needs needs(const Finding& /*finding*/) { return {}; }

}  // namespace

Detector monitor_blind() {
  return {.kind = kind, .trouble = "monitoring blackout", .needs = needs, .find = find, .end = end};
}

}  // namespace runnerwatch::detect

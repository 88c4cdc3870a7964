#include <fmt/format.h>

#include "base/text.h"
#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

using fleet::Source;
using fleet::SourceView;
using fleet::Trouble;

constexpr std::string_view kind = "monitor_blind";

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

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& /*open*/) {
  std::vector<Finding> findings;
  for (const auto& [scope, _] : survey.fleet.scopes) {
    if (survey.visibility.is_blacked_out(scope))
      findings.push_back(describe_blindness(survey, unseen_sources(survey, scope)));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  if (survey.visibility.worst(last.key.scope) == fleet::Sight::blind) return std::nullopt;
  return Ending{Resolution::recovered, fmt::format("The runners and jobs of {} can be read again.", last.key.scope)};
}

Needs needs(const Finding& /*finding*/) { return {}; }

}  // namespace

Detector monitor_blind() {
  return {.kind = kind, .trouble = "monitoring blackout", .needs = needs, .find = find, .end = end};
}

}  // namespace runnerwatch::detect


#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

constexpr std::string_view kind = "credential_expiring";
constexpr Duration notice = 14 * one_day;

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& /*open*/) {
  std::vector<Finding> findings;
  for (const auto& [name, credential] : survey.fleet.credentials) {
    if (credential.expires.value_or(never) > survey.now + survey.fleet.github_clock_lead + notice) continue;
    findings.push_back({.key = {std::string(kind), credential.scope, name},
                        .since = survey.now,
                        .confirmed_at = survey.now,
                        .details = Expiry{*credential.expires}});
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const fleet::Credential& credential = survey.fleet.credentials.at(last.key.subject);
  if (credential.scope != last.key.scope)
    return Ending{Resolution::unwatched, Ending::Why::other_scope, {credential.scope}};
  if (!credential.answered) return std::nullopt;
  return Ending{Resolution::recovered};
}

// Any reply tells the date.
Needs needs(const Finding& /*finding*/) { return {}; }

}  // namespace

Detector credential_expiring() {
  return {.kind = kind,
          .needs = needs,
          .find = find,
          .end = end,
          .reminders = Reminders::weekly};
}

}  // namespace runnerwatch::detect

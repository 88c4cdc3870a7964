
#include "detect/detector.h"

namespace runnerwatch::detect::credential_expiring {
namespace {

constexpr std::string_view kind = "credential_expiring";
constexpr Duration notice = 14 * one_day;

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& /*open*/) {
  std::vector<Finding> findings;
  for (const auto& [name, credential] : overview.fleet.credentials) {
    if (credential.expires.value_or(never) > overview.now + overview.fleet.github_clock_lead + notice) continue;
    findings.push_back({.key = {std::string(kind), credential.scope, name},
                        .since = overview.now,
                        .confirmed_at = overview.now,
                        .details = Expiry{*credential.expires}});
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const fleet::Credential& credential = overview.fleet.credentials.at(last.key.subject);
  if (credential.scope != last.key.scope)
    return Ending{Resolution::unwatched, Ending::Why::other_scope, {credential.scope}};
  if (!credential.answered) return std::nullopt;
  return Ending{Resolution::recovered};
}

}  // namespace

// Any reply tells the date.
Detector detector() { return {.kind = kind, .find = find, .end = end, .reminders = Reminders::weekly}; }

}  // namespace runnerwatch::detect::credential_expiring

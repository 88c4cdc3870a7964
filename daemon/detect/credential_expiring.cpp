#include <fmt/format.h>

#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

constexpr std::string_view kind = "credential_expiring";
constexpr Duration notice = 14 * one_day;

Duration time_left(const fleet::Survey& survey, const fleet::Credential& credential) {
  return credential.expires ? *credential.expires - (survey.now + survey.fleet.github_clock_lead) : Duration::max();
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& /*open*/) {
  std::vector<Finding> findings;
  for (const auto& [name, credential] : survey.fleet.credentials) {
    const Duration left = time_left(survey, credential);
    if (left > notice) continue;
    const std::string token = name == "default" ? "The GitHub token" : "The GitHub token for " + name;
    findings.push_back(
        {.key = {std::string(kind), credential.scope, name},
         .title = "an expiring GitHub token",
         .summary = left > 0s ? fmt::format("{} expires in {}", token, describe(left)) : token + " has expired",
         .impact =
             fmt::format("From {}, runnerwatch can't see what it watches with it.", readable_time(*credential.expires)),
         .advice =
             "Regenerate the token, put it in its file and restart runnerwatch. A GitHub App's key doesn't expire.",
         .links = {{"Tokens", survey.fleet.policy.web_url + "/settings/tokens"}},
         .since = survey.now,
         .confirmed_at = survey.now,
         .details = Expiry{*credential.expires}});
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const fleet::Credential& credential = survey.fleet.credentials.at(last.key.subject);
  if (credential.scope != last.key.scope)
    return Ending{Resolution::unwatched, "It is now reported under " + credential.scope + "."};
  if (!credential.answered) return std::nullopt;
  return Ending{Resolution::recovered, credential.expires
                                           ? "The token is now good until " + readable_time(*credential.expires) + "."
                                           : "The credential now in use doesn't expire."};
}

// Any reply tells the date.
Needs needs(const Finding& /*finding*/) { return {}; }

}  // namespace

Detector credential_expiring() {
  return {.kind = kind,
          .trouble = "expiring tokens",
          .needs = needs,
          .find = find,
          .end = end,
          .reminders = Reminders::weekly};
}

}  // namespace runnerwatch::detect

#include "text/finding.h"

#include "alert/incidents/route.h"
#include "text/kinds.h"

namespace runnerwatch::text {
namespace {

// Null if there is no such kind.
const Kind* kind_named(std::string_view name) {
  static const std::vector<Kind> kinds = [] {
    std::vector<Kind> all;
    for (const auto& some : {of_monitoring(), of_pools(), of_queues(), of_runners(), of_versions()})
      all.insert(all.end(), some.begin(), some.end());
    return all;
  }();
  const auto found = std::ranges::find(kinds, name, &Kind::name);
  return found == kinds.end() ? nullptr : &*found;
}

alert::Link runners_link(const fleet::Policy& policy, const std::string& owner) {
  if (holds(policy.users, owner)) return {"Repositories", fmt::format("{}/{}?tab=repositories", policy.web_url, owner)};
  const std::string_view section = contains(owner, "/") ? "" : "organizations/";
  return {"Runners", fmt::format("{}/{}{}/settings/actions/runners", policy.web_url, section, owner),
          fleet::is_repository(owner) ? owner : ""};
}

void add_owners_and_runbooks(WordedFinding& finding, const fleet::Policy& policy) {
  constexpr std::size_t most_runbooks = 3;
  std::set<std::string> runbooks;
  for (const std::string& pool : alert::pools_of(finding)) {
    const fleet::PoolRule* rule = policy.rule_of({finding.key.scope, pool});
    if (rule && !rule->owner.empty()) finding.owners.push_back(rule->owner);
    if (rule && !rule->runbook.empty() && runbooks.size() < most_runbooks && runbooks.insert(rule->runbook).second)
      finding.links.push_back(
          {.title = "Runbook for " + rule->name, .url = rule->runbook, .to = alert::Link::To::pools_runbook});
  }
  sort_unique(finding.owners);
}

// Empty unless the configuration has ended it.
std::string change_of_configuration(const Ending& ending, const detect::Finding& last) {
  using enum Ending::Why;
  switch (ending.why) {
    case other_server: return "GitHub is now read at " + ending.names.front();
    case credential_unused: return "The credential " + last.key.subject + " is no longer used";
    case scope_unwatched: return last.key.scope + " is no longer watched";
    case kind_disabled: return last.key.kind + " is now disabled";
    case out_of_service:
      return short_names(last.runner_names(), 5) + (last.runners.size() == 1 ? " is" : " are") + " out of service";
    case labels_ignored: return fmt::format("Jobs for {} are now ignored", short_name(last.runs_on()));
    case no_min_online: return pool_in_words(last) + " no longer has a min_online";
    default: return "";
  }
}

}  // namespace

std::string_view trouble_of(std::string_view kind) { return kind_named(kind)->trouble; }

WordedFinding word_finding(detect::Finding finding, const fleet::Overview& overview) {
  WordedFinding worded{std::move(finding)};
  const Kind& kind = *kind_named(worded.key.kind);
  worded.title = fmt::format("{} in {}", kind.trouble, worded.pool.empty() ? worded.key.scope : pool_in_words(worded));
  for (detect::RunnerCause& shown : worded.host_causes) shown.detail = in_words(shown.sign);
  worded.evidence = evidence_of(worded);
  if (!worded.linked_job.empty()) worded.links.push_back({std::string(kind.job_link), worded.linked_job});
  if (!worded.runners_owner.empty()) worded.links.push_back(runners_link(overview.fleet.policy, worded.runners_owner));
  kind.word(worded, overview);
  add_owners_and_runbooks(worded, overview.fleet.policy);
  if (worded.silenced_runners > 0)
    worded.evidence.push_back(count_of(worded.silenced_runners, "silenced runner is", "silenced runners are") +
                              " left out.");
  add_what_machines_show(worded);
  return worded;
}

alert::WordedEnding word_ending(Ending ending, const WordedFinding& last, const fleet::Overview& overview) {
  alert::WordedEnding worded{std::move(ending)};
  if (const std::string change = change_of_configuration(worded, last); !change.empty()) {
    worded.outcome = change + ", so nothing shows whether this is mended.";
  } else if (worded.why == Ending::Why::other_pool) {
    worded.outcome = fmt::format("Its runners are now watched as the pool {}.", short_name(worded.names.front()));
  } else {
    worded.outcome = kind_named(last.key.kind)->outcome(worded, last, overview);
  }
  if (worded.unseen_from)
    worded.outcome +=
        fmt::format(" It ended while nothing was watched, at some time after {}.", readable_time(*worded.unseen_from));
  return worded;
}

}  // namespace runnerwatch::text

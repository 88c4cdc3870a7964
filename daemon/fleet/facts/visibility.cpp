#include "fleet/facts/visibility.h"

#include <fmt/format.h>

namespace runnerwatch::fleet {
namespace {

// Reads come a little after their turns on any busy fleet.
constexpr int intervals_of_a_late_source = 4;
// A limit for each minute holds nothing back for longer.
constexpr Duration longest_short_pause = 61s;

const Failure out_of_budget{
    Trouble::rate_limited, "the requests that runnerwatch may make for now are spent",
    "If the hourly limit is low, find what else uses this account's tokens. Otherwise raise github.budget, "
    "github.max_requests_per_minute or poll.interval."};

// As bad as the worse of the two.
void add_failure(Health& whole, const Health& part) {
  if (part.failing_since >= whole.failing_since) return;
  whole.failure = part.failure;
  whole.failing_since = part.failing_since;
}

// The latest, unless it is configured, and the cut-offs.
std::optional<Health> health_of_versions(const Fleet& fleet) {
  std::optional<Health> whole;
  if (!fleet.policy.detect.latest_version) whole = fleet.versions.health;
  for (const auto& [_, cutoff] : fleet.versions.cutoff_reads) {
    if (!whole) whole = cutoff;
    add_failure(*whole, cutoff);
  }
  return whole;
}

// The least that any of the scope's pools will put up with.
Duration blind_after(const Policy& policy, const std::string& scope) {
  Duration least = policy.detect.blind_after;
  for (const PoolRule& rule : policy.pools) {
    if (policy.applies(rule, scope)) least = std::min(least, rule.detect.blind_after);
  }
  return least;
}

Duration failing_for(const Health& health, Time now) { return now - std::min(health.failing_since, now); }

std::optional<Unread> unknown_statuses(const RunnerList& list) {
  const auto is_unknown = [](const auto& entry) { return !entry.second.unknown_status.empty(); };
  const auto first = std::ranges::find_if(list.runners, is_unknown);
  if (first == list.runners.end()) return std::nullopt;
  return Unread{list.owner,
                {Trouble::bad_reply,
                 fmt::format("{} a status that is neither online nor offline, as \"{}\" for {}",
                             count_of(std::ranges::count_if(list.runners, is_unknown), "runner has", "runners have"),
                             first->second.unknown_status, shorten(first->first, 100)),
                 "Look at those runners on GitHub. A newer runnerwatch may know the word."},
                first->second.first_seen,
                list.health.read_at()};
}

std::vector<Unread> unread_repos(const Fleet& fleet, const std::string& scope) {
  std::map<std::string, const Health*> failures;
  for (const auto& [_, repo] : fleet.repos) {
    const Health& health = repo.health.failure ? repo.health : repo.search_health;
    // A repository that is a scope by itself fails as that scope.
    const bool is_whole_scope = repo.health.failure && repo.own_list == scope;
    if (health.failure && repo.scope == scope && !is_whole_scope) failures.emplace(repo.name, &health);
  }
  for (const auto& [_, run] : fleet.runs) {
    const Repo& repo = fleet.repos.at(run.repo);
    if (run.health.failure && repo.scope == scope) failures.emplace(repo.name, &run.health);
  }
  return list_of(failures, [](const auto& repo) {
    return Unread{repo.first, *repo.second->failure, repo.second->failing_since, repo.second->failed_at};
  });
}

// Whether the runners that are filed under `name` take that scope's jobs.
bool serves(const std::string& name, const std::string& scope) {
  return name == scope || name == owner_of(scope) || is_enterprise(name);
}

bool fails_for_now(const Health& health) { return health.failure && !health.refused(); }

bool awaits_annotations(const Run& run) {
  return std::ranges::any_of(run.jobs, [](const auto& entry) { return entry.second.awaits_diagnosis; });
}

bool hides_something(const Fleet& fleet, const SourceView& view) {
  if (view.kind != Source::annotations && view.kind != Source::groups) return view.health.failure.has_value();
  // Annotations aren't tried again until another job fails, so an old failure can outlast all need of them.
  const auto needs_them = [&](const auto& entry) {
    return awaits_annotations(entry.second) && fleet.repos.at(entry.second.repo).scope == view.scope;
  };
  return fails_for_now(view.health) && (view.kind == Source::groups || std::ranges::any_of(fleet.runs, needs_them));
}

bool hides_an_outcome(const Fleet& fleet, const Run& run, bool is_concerned, Time now) {
  const Repo& repo = fleet.repos.at(run.repo);
  const Scope& scope = fleet.scopes.at(repo.scope);
  // One run's list can be broken for good, and must not hold every incident open.
  const bool is_recent = run.updated > now - (run.completed() ? fleet.job_memory() : one_day);
  if (run.health.failure && is_recent && (is_concerned || scope.last_job_list_failure > scope.job_lists.read_at()))
    return true;
  return fails_for_now(scope.annotations) && awaits_annotations(run);
}

}  // namespace

const Failure& SourceView::why_blind() const { return health.failure ? *health.failure : out_of_budget; }

// A watched repository is served by its own list and its organisation's. A token may well be allowed only one.
std::vector<const RunnerList*> essential_lists(const Fleet& fleet, const std::string& scope) {
  const RunnerList& own = fleet.lists.at(scope);
  if (!own.of_repository()) return {&own};
  const RunnerList& org = fleet.lists.at(owner_of(scope));
  if (!org.health.last_success) return {&own};
  if (own.health.refused() && !own.health.last_success) return {&org};
  return {&own, &org};
}

Visibility::Visibility(const Fleet& fleet, const Lateness& lateness, Time now)
    : fleet_(fleet), lateness_(lateness), now_(now) {
  const std::optional<Health> versions = health_of_versions(fleet);
  for (const auto& [name, scope] : fleet.scopes) {
    const auto add = [&, &in = name](Source source, const Health& health) {
      judge(sources_.emplace_back(SourceView{in, source, health, health.last_success.has_value()}), false);
    };
    sources_.push_back(runners_of(name));
    if (scope.kind != Scope::Kind::enterprise) sources_.push_back(jobs_of(name, scope));
    if (scope.lists_repos()) add(Source::repositories, scope.repositories);
    if (versions) add(Source::versions, *versions);
    // These two are read only when a job calls for them.
    if (scope.annotations.tried()) add(Source::annotations, scope.annotations);
    if (const Org* org = find_in(fleet.orgs, owner_of(name)); org && org->groups_health.tried())
      add(Source::groups, org->groups_health);
    if (fleet.prometheus.is_configured) add(Source::prometheus, fleet.prometheus.health);
  }
}

SourceView Visibility::runners_of(const std::string& scope) const {
  SourceView view{scope, Source::runners};
  const auto essential = essential_lists(fleet_, scope);
  view.health.last_success = essential.front()->health.last_success;
  Time held = never;
  for (const RunnerList* list : essential) {
    view.health.last_success = std::min(view.health.last_success, list->health.last_success);
    add_failure(view.health, list->health);
    held = std::min(held, held_since(*list));
  }
  view.read_once = view.health.last_success.has_value();
  const Duration held_for = now_ - std::min(held, now_);
  view.late_by = std::max(held_for, lateness_of(scope).runners);
  for (const auto& [owner, list] : fleet_.lists) {
    if (!list.serves(scope)) continue;
    if (auto gap = list.health.failure ? std::nullopt : unknown_statuses(list)) view.unread.push_back(*gap);
    if (!list.health.failure || holds(essential, &list)) continue;
    view.unread.push_back(
        {owner, *list.health.failure, list.health.failing_since, list.health.failed_at, !list.runners.empty()});
    // Its runners could die unseen. A refusal blinds nothing else: a deleted repository gives one too.
    if (!list.runners.empty() && !list.health.refused()) add_failure(view.health, list.health);
  }
  view.failing_for = failing_for(view.health, now_);
  view.blind_since = held;
  judge(view, held_for >= fleet_.policy.interval);
  return view;
}

SourceView Visibility::jobs_of(const std::string& name, const Scope& scope) const {
  SourceView view{name, Source::jobs, scope.run_lists, scope.jobs_read_once};
  add_failure(view.health, scope.job_lists);
  if (!scope.repositories.last_success) add_failure(view.health, scope.repositories);
  view.late_by = lateness_of(name).queues;
  view.failing_for = std::max(failing_for(view.health, now_), failing_for(scope.repositories, now_));
  view.unread = unread_repos(fleet_, name);
  judge(view, reads_have_stopped(name));
  return view;
}

void Visibility::judge(SourceView& view, bool is_stopped) const {
  view.hides_something = hides_something(fleet_, view);
  if (is_stopped || !view.health.up()) {
    view.sight = Sight::blind;
    view.blind_since = std::min(view.blind_since, view.health.failing_since);
    return;
  }
  const bool is_late = std::max(view.late_by, view.failing_for) >= intervals_of_a_late_source * fleet_.policy.interval;
  view.sight = is_late ? Sight::late : Sight::seen;
  view.blind_since = never;
}

Time Visibility::held_since(const RunnerList& list) const {
  const Lateness::Hold* hold = find_in(lateness_.lists, list.owner);
  return hold && hold->last_read == list.health.read_at() ? hold->since : never;
}

Lateness::OfScope Visibility::lateness_of(const std::string& scope) const {
  const Lateness::OfScope* late = find_in(lateness_.scopes, scope);
  return late ? *late : Lateness::OfScope{};
}

// After a 401 and in a long pause, the lists of jobs are hardly tried, and so don't fail.
bool Visibility::reads_have_stopped(const std::string& scope) const {
  const auto& failure = fleet_.lists.at(scope).health.failure;
  return (failure && failure->trouble == Trouble::unauthorized) ||
         lateness_of(scope).reads_resume_at > now_ + longest_short_pause;
}

Sight Visibility::worst(std::string_view scope) const {
  Sight sight = Sight::seen;
  for (const SourceView& view : sources_) {
    if (view.essential() && (scope.empty() || view.scope == scope)) sight = std::max(sight, view.sight);
  }
  return sight;
}

bool Visibility::is_blacked_out(const std::string& scope) const {
  return std::ranges::any_of(sources_, [&](const SourceView& view) {
    if (view.scope != scope || !view.essential() || view.blind_since == never) return false;
    return view.why_blind().trouble == Trouble::unauthorized ||
           fleet_.policy.has_lasted(now_ - view.blind_since, blind_after(fleet_.policy, scope));
  });
}

bool Visibility::is_ready() const {
  return std::ranges::all_of(sources_, [](const SourceView& view) { return view.read_once || !view.essential(); });
}

std::vector<Delay> Visibility::delays() const {
  const Policy& policy = fleet_.policy;
  const Duration heartbeat = policy.detect.offline_after + 3 * policy.interval;
  const Duration queue = policy.promised_for_a_wait(policy.detect.queue_wait);
  std::vector<Delay> all;
  for (const SourceView& view : sources_) {
    if (view.kind == Source::runners)
      all.push_back({view.scope, "offline_runner", heartbeat, view.late_by, view.failing_for});
    if (view.kind != Source::jobs) continue;
    const Duration outcomes_late_by = std::max(lateness_of(view.scope).lost_jobs, view.late_by);
    all.push_back({view.scope, "waiting_job", queue, view.late_by, view.failing_for});
    all.push_back({view.scope, "lost_job", heartbeat, outcomes_late_by, view.failing_for});
  }
  return all;
}

bool Visibility::shows_faults(Source source, const Place& place) const {
  // List by list, since a token may be allowed only some of a scope's.
  if (source == Source::runners) {
    return std::ranges::all_of(fleet_.lists, [&](const auto& entry) {
      const auto& [owner, list] = entry;
      const bool is_skipped = list.on_demand && list.health.refused() && !place.lists.contains(owner);
      const bool may_have_runners =
          !list.runners.empty() || (owner == place.scope && (!list.health.failure || list.health.last_success));
      return list.scope != place.scope || is_skipped || !may_have_runners || is_fresh(list);
    });
  }
  std::size_t read = 0;
  std::size_t blind = 0;
  for (const SourceView& view : sources_) {
    if (view.kind == source && serves(place.scope, view.scope)) ++(view.sight == Sight::blind ? blind : read);
  }
  // An enterprise's runners take jobs from everywhere.
  return is_enterprise(place.scope) ? blind == 0 && !reads_have_stopped(place.scope) : blind == 0 || read > 0;
}

bool Visibility::rules_out_faults(Source source, const Place& place) const {
  const auto is_unread = [&](const auto& entry) {
    return fails_for_now(entry.second.health) && place.repos.contains(entry.first);
  };
  const auto hides = [&](const auto& entry) {
    const Repo& repo = fleet_.repos.at(entry.second.repo);
    return serves(place.scope, repo.scope) &&
           hides_an_outcome(fleet_, entry.second, place.repos.contains(repo.id), now_);
  };
  return shows_faults(source, place) && (source != Source::jobs || (std::ranges::none_of(fleet_.repos, is_unread) &&
                                                                    std::ranges::none_of(fleet_.runs, hides)));
}

bool Visibility::shows_every_job(const std::string& scope) const {
  return std::ranges::any_of(sources_, [&](const SourceView& view) {
    return view.scope == scope && view.kind == Source::jobs && view.sight != Sight::blind && view.read_once &&
           !fleet_.scopes.at(scope).leaves_out_repos && view.unread.empty() && view.late_by < fleet_.policy.interval;
  });
}

bool Visibility::is_fresh(const RunnerList& list) const {
  return list.health.up() && held_since(list) > now_ - fleet_.policy.interval;
}

bool Visibility::is_fresh(const Run& run) const { return run.health.up() && !fleet_.repos.at(run.repo).health.failure; }

bool Visibility::is_unreadable(const RunnerList& list) const {
  if (!list.health.last_success || list.health.refused()) return true;
  return std::min(list.health.failing_since, held_since(list)) <= now_ - fleet_.policy.detect.blind_after;
}

}  // namespace runnerwatch::fleet

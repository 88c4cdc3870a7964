#include "github/schedule/job_read_times.h"
#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

using fleet::Repo;
using fleet::RunReport;

// Runs in any of these states can hold a queued job.
constexpr std::array unfinished_statuses{"queued", "in_progress", "waiting", "pending"};
// A re-run keeps its place in the list, and can be asked for this long.
constexpr Duration rerun_window = 30 * one_day;

// Where the searches take over from the newest runs: before the unfinished ones, so that they find nothing and cost
// nothing, and else as late as can be, so that their addresses stay the same for long.
Time boundary_in(const std::vector<RunReport>& newest_first) {
  const auto unfinished =
      std::find_if_not(newest_first.rbegin(), newest_first.rend(), std::mem_fn(&RunReport::completed));
  return (unfinished == newest_first.rbegin() ? unfinished : std::prev(unfinished))->created;
}

// Finds runs: each repository's newest, and by status the older ones that are unfinished.
class RunWatch final : public Watch {
 public:
  explicit RunWatch(const fleet::Fleet& fleet) : Watch(fleet, {Endpoint::runs}) {}

  void plan(Agenda& agenda, Time now) override {
    std::erase_if(searches_, [&](const auto& entry) { return !fleet_.repos.contains(entry.first); });
    const JobSearch search(fleet_, now);
    ends_to_see_ = ends_to_see(fleet_);
    lively_intervals_ = std::max<std::int64_t>(fleet_.is_large() ? cadence::large_fleet_factor : 1,
                                               lively_repos(fleet_, now) / cadence::lively_repos_an_interval);
    std::map<std::string_view, Pace> paces;
    for (const auto& [_, repo] : fleet_.repos) {
      const auto [pace, is_first] = paces.try_emplace(repo.scope);
      if (is_first) pace->second = pace_for(repo, now);
      if (pace->second.may_begin || repo.health.tried()) plan_repo(agenda, repo, pace->second, search, now);
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const Repo* repo = find_in(fleet_.repos, read.id);
    if (!repo) return std::nullopt;
    const std::string path = owner_path(repo->name) + "/actions/runs";
    if (!read.name.empty()) {
      if (!repo->search_before) return std::nullopt;
      return Query{path + "?status=" + read.name + "&created=%3C%3D" + iso_time(*repo->search_before)};
    }
    // Back to where the last reading, or at a start `failure_window`, ends.
    Time reach =
        repo->health.last_success.value_or(fleet_.started - fleet_.policy.longest(&fleet::Thresholds::failure_window));
    if (const Ends* ends = find_in(ends_to_see_, repo->id)) reach = std::min(reach, ends->first_created);
    return Query{path, [reach = reach + fleet_.github_clock_lead, pages = 0](const Items& page) mutable {
                   return std::get<std::vector<RunReport>>(page).back().created < reach || ++pages == 10;
                 }};
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    const Repo& repo = fleet_.repos.at(read.id);
    const auto& runs = listing.as<RunReport>();
    if (!read.name.empty()) {
      Search& search = searches_[repo.id][read.name];
      for (const RunReport& run : runs) observer.take_run(repo, run, at, search.read_at);
      observer.take_success(repo.search_health, at);
      search = {at, at + discovery_period(fleet_.policy)};
      return;
    }
    observer.take_runs(repo, runs, at);
    if (listing.whole || runs.back().created < at + fleet_.github_clock_lead - rerun_window) {
      searches_.erase(repo.id);
      observer.search_before(repo, std::nullopt);
      return;
    }
    const bool moves = !repo.search_before || *repo.search_before < runs.back().created;
    if (moves) observer.search_before(repo, boundary_in(runs));
    for (const char* status : unfinished_statuses) {
      Search& search = searches_[repo.id][status];
      if (moves || search.due == never) search.due = std::min(search.due, at);
    }
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    const Repo& repo = fleet_.repos.at(read.id);
    if (!read.name.empty()) {
      observer.take_failure(repo.search_health, failure, at);
      return skip_if_refused(failure);
    }
    observer.take_failure_of_runs(repo, failure, at);
    // Where refusals blind the whole scope, one repository keeps trying, so that a granted permission is soon noticed.
    const auto scope_name = [](const auto& entry) -> const std::string& { return entry.second.scope; };
    const bool is_scout = fleet_.scopes.at(repo.scope).run_lists.failure &&
                          std::ranges::find(fleet_.repos, repo.scope, scope_name)->first == repo.id;
    return is_scout ? ReadResult::failed : skip_if_refused(failure);
  }

 private:
  struct Search {
    Time read_at = long_ago;
    Time due = never;
  };

  // What one scope's repositories have in common.
  struct Pace {
    bool may_begin = false;
    bool for_gauges = false;
    Time second_look_at = never;
    Duration discovery{};
  };

  Pace pace_for(const Repo& repo, Time now) const {
    // Runners first: they tell which jobs are self-hosted, and in which pool.
    const auto lists = fleet_.lists_serving(repo);
    const fleet::RunnerList& shared = fleet_.lists.at(repo.org_list);
    const bool awaits_hosted = std::ranges::any_of(lists, [&](const fleet::RunnerList* list) {
      return list->health.last_success && !list->of_repository() && !fleet_.orgs.at(list->owner).hosted_health.tried();
    });
    const auto is_known = [](const fleet::RunnerList* list) { return list->on_demand || list->health.tried(); };
    // After a failure, one sound repository is soon asked too, to tell a broken repository from an outage.
    const fleet::Scope& scope = fleet_.scopes.at(repo.scope);
    const bool in_doubt = scope.last_run_list_failure > scope.run_lists.read_at();
    return {shared.health.tried() && std::ranges::all_of(lists, is_known) && !awaits_hosted,
            !gets_webhooks(fleet_, repo.scope, now),
            in_doubt ? scope.last_run_list_failure + cadence::second_look(fleet_.policy) : never,
            discovery_period(fleet_.policy)};
  }

  void plan_repo(Agenda& agenda, const Repo& repo, Pace& pace, const JobSearch& search, Time now) {
    const Duration interval = fleet_.policy.interval;
    const bool lively = is_lively(fleet_, repo, now);
    const bool has_webhooks = !pace.for_gauges && repo.has_webhooks();
    const Duration period = pace.discovery * (has_webhooks ? cadence::audit_factor : 1);
    ReadTimes times{
        {std::max(after(fleet_, repo.health.last_success, period), repo.first_seen), "there may be a new run"}};
    if (!repo.health.last_success && repo.looked_at <= fleet_.started) {
      // After a restart. A lively one will be charged, so on a short budget it keeps its turn.
      times.precaution = times.due;
      times.due.at = repo.looked_at + (lively ? pace.discovery : Duration{});
    }
    if (lively) times.leeway = Leeway::least;
    constexpr fleet::Id slots = 1009;  // A prime, so that ids in any pattern spread out.
    if (!lively && repo.health.last_success && fleet_.repos.size() > cadence::most_repos_without_slots)
      times.due.at -= (times.due.at.time_since_epoch() + repo.id % slots * pace.discovery / slots) % pace.discovery;
    if (const Ends* ends = find_in(ends_to_see_, repo.id))
      times.due = sooner(times.due, {ends->turn, "runs have probably ended"});
    if (lively && !has_webhooks) times = sooner(times, search.times_after(repo.health.read_at()));
    if (!repo.health.failure)
      times.due = sooner(times.due,
                         {std::exchange(pace.second_look_at, never), "another repository's failure may be an outage"});

    const auto quiet_intervals =
        std::max<std::int64_t>(cadence::relaxed.times, std::ssize(fleet_.repos) / cadence::quiet_repos_an_interval);
    if (pace.for_gauges)
      times.spare = {after(fleet_, repo.health.last_success, interval * (lively ? lively_intervals_ : quiet_intervals)),
                     "gauges"};
    if (has_webhooks)
      times.spare = {after(fleet_, repo.health.last_success, pace.discovery), "a webhook may have been lost"};
    agenda.plan(repo.scope, {.endpoint = Endpoint::runs, .id = repo.id}, times);

    plan_searches(agenda, repo, pace.for_gauges && lively, has_webhooks ? std::optional(period) : std::nullopt);
  }

  void plan_searches(Agenda& agenda, const Repo& repo, bool for_gauges, std::optional<Duration> audit_every) const {
    const auto* searches = find_in(searches_, repo.id);
    if (!searches || repo.health.refused()) return;
    for (const auto& [status, search] : *searches) {
      ReadTimes times{{search.due, "an old run may have been run again"}};
      // A buried re-run that is at work explains why its runner is busy.
      if (for_gauges && status == "in_progress")
        times.spare = {search.read_at + lively_intervals_ * cadence::relaxed(fleet_.policy), "gauges"};
      if (audit_every) {
        times.spare = {std::max(search.due, search.read_at + *audit_every), times.due.why};
        // In any other state it has had two webhooks, and both would have to be lost.
        if (search.read_at != long_ago) times.due.at = status == "queued" ? times.spare.at : never;
      }
      agenda.plan(repo.scope, {.endpoint = Endpoint::runs, .id = repo.id, .name = status}, times);
    }
  }

  std::map<fleet::Id, std::map<std::string, Search>> searches_;  // By repository and status.
  std::map<fleet::Id, Ends> ends_to_see_;
  std::int64_t lively_intervals_ = 1;
};

}  // namespace

std::unique_ptr<Watch> run_watch(const fleet::Fleet& fleet) { return std::make_unique<RunWatch>(fleet); }

}  // namespace runnerwatch::github

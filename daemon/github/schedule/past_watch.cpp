#include <climits>

#include <fmt/format.h>

#include "fleet/blame/verdict.h"
#include "github/schedule/run_reader.h"
#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

// Fills in the history from before each repository was first read, and after a stop: a page of runs at a time, the
// newest first.
class PastWatch final : public Watch {
 public:
  explicit PastWatch(const fleet::Fleet& fleet) : Watch(fleet, {}) {}

  bool reads(const Read& read) const override { return read.caller == Read::for_the_past; }

  void plan(Agenda& agenda, Time now) override {
    std::erase_if(pages_, [&](const auto& entry) { return !fleet_.repos.contains(entry.first); });
    std::erase_if(put_off_until_, [&](const auto& entry) { return entry.second <= now; });
    if (fleet_.policy.fill_history == 0s) return;
    choose_repos();
    for (const auto& [id, page] : pages_) {
      const fleet::Repo& repo = fleet_.repos.at(id);
      if (!is_in_reach(repo)) continue;
      for (const auto& [read, _] : page.wants)
        agenda.plan(repo.scope, read, {.past = {fleet_.started, "the history is being filled in"}});
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const auto page =
        std::ranges::find_if(pages_, [&](const auto& entry) { return entry.second.wants.contains(read); });
    if (page == pages_.end() || !fleet_.repos.contains(page->first)) return std::nullopt;
    Query query = page->second.wants.at(read).query;
    query.is_kept = false;
    return query;
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time /*at*/) override {
    auto& [id, page] = page_of(read);
    const fleet::Repo& repo = fleet_.repos.at(id);
    if (read.endpoint == Endpoint::runs) {
      take_runs(observer, repo, page, listing);
    } else if (fleet::Run& run = page.runs.at(read.id); read.endpoint == Endpoint::jobs) {
      observer.place_past_jobs(run, listing.as<fleet::JobReport>());
      want_annotations(page, run, annotations_of_a_run);
    } else {
      take_clues(run, read, &listing, fleet_.policy);
      const std::string cause = fleet::verdict_on(fleet_, run, run.jobs.at(read.item)).cause;
      if (fleet::is_lost(fleet_, {cause})) want_annotations(page, run, INT_MAX);
    }
    finish(observer, repo, read);
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    auto& [id, page] = page_of(read);
    Time& failing_since = page.wants.at(read).failing_since;
    failing_since = std::min(failing_since, at);
    const Duration patience = intervals_of_patience * fleet_.policy.interval;
    if (!failure.is_refusal() && (at - failing_since < patience || failure.trouble == fleet::Trouble::rate_limited))
      return ReadResult::failed;
    if (read.endpoint == Endpoint::runs ||
        (read.endpoint == Endpoint::jobs && failure.trouble == fleet::Trouble::forbidden)) {
      put_off_until_[id] = at + cadence::after_many_refusals(fleet_.policy);
      pages_.erase(fleet::Id{id});
      return ReadResult::skipped;
    }
    annotations_are_refused_ |= failure.trouble == fleet::Trouble::forbidden;
    // One that isn't found has been deleted.
    if (read.endpoint == Endpoint::jobs && !failure.is_refusal()) ++page.unread_runs;
    finish(observer, fleet_.repos.at(id), read);
    return ReadResult::skipped;
  }

 private:
  static constexpr std::size_t repos_at_once = 8;
  static constexpr int intervals_of_patience = 20;
  // A wide matrix mostly fails for one reason, and each would be a request. If that is the fleet, all are read.
  static constexpr int annotations_of_a_run = 10;

  struct Want {
    Query query;
    Time failing_since = never;
  };

  // Of one repository's runs. A restart reads it again.
  struct RunPage {
    std::map<Read, Want> wants;
    std::map<fleet::Id, fleet::Run> runs;
    Time begins_at;
    Time leaves_unfilled_to = long_ago;
    int unread_runs = 0;
  };

  // The present comes first, and an outage must not make runs look broken.
  bool is_in_reach(const fleet::Repo& repo) const {
    const fleet::Scope& scope = fleet_.scopes.at(repo.scope);
    const fleet::Health& shared = fleet_.lists.at(repo.org_list).health;
    return (scope.jobs_read_once || !fleet_.policy.can_wait()) && repo.health.up() && !scope.run_lists.failure &&
           !scope.job_lists.failure && (!shared.failure || shared.refused());
  }

  // Those that are least far back, so that the history grows backwards for all of them together.
  void choose_repos() {
    std::vector<const fleet::Repo*> waiting;
    for (const auto& [id, repo] : fleet_.repos) {
      if (repo.unfilled.remains() && !pages_.contains(id) && !put_off_until_.contains(id) && is_in_reach(repo))
        waiting.push_back(&repo);
    }
    std::ranges::stable_sort(waiting, std::greater{}, [](const fleet::Repo* repo) { return repo->unfilled.to; });
    auto under_way = static_cast<std::size_t>(
        std::ranges::count_if(pages_, [&](const auto& entry) { return is_in_reach(fleet_.repos.at(entry.first)); }));
    for (const fleet::Repo* repo : waiting) {
      if (under_way++ >= repos_at_once) return;
      pages_[repo->id].begins_at = repo->unfilled.to;
      pages_[repo->id].wants[{.endpoint = Endpoint::runs, .id = repo->id, .caller = Read::for_the_past}].query = {
          fmt::format("{}/actions/runs?created={}..{}", owner_path(repo->name), iso_time(repo->unfilled.from),
                      iso_time(repo->unfilled.to)),
          // Time divides the pages, and can't divide a second.
          [to = repo->unfilled.to](const Items& page) {
            return std::get<std::vector<fleet::RunReport>>(page).back().created <= to - 1s;
          }};
    }
  }

  void want(RunPage& page, Read read, const fleet::Run& run) const {
    read.caller = Read::for_the_past;
    page.wants[read].query = query_of_run(read, fleet_.repos.at(run.repo).name, run);
  }

  void want_annotations(RunPage& page, fleet::Run& run, int room) const {
    if (annotations_are_refused_) return;
    for (auto& [id, job] : run.jobs) {
      // Cancellations come by the hundred, and seldom hide a loss unless the job waited long in vain.
      const bool gave_up = !job.started && job.ended() - job.queued_at > fleet_.thresholds(job).queue_wait;
      job.awaits_diagnosis = (job.conclusion == "failure" || gave_up) && !run.clues.contains(id) && room-- > 0;
    }
    for (const Read& read : reads_of_failures(run)) want(page, read, run);
  }

  std::pair<const fleet::Id, RunPage>& page_of(const Read& read) {
    return *std::ranges::find_if(pages_, [&](const auto& entry) { return entry.second.wants.contains(read); });
  }

  void take_runs(fleet::Observer& observer, const fleet::Repo& repo, RunPage& page, const Listing& listing) const {
    const auto& runs = listing.as<fleet::RunReport>();
    fleet::Unfilled unfilled = repo.unfilled;
    if (!runs.empty()) unfilled.oldest_run = std::min(unfilled.oldest_run, runs.back().created);
    observer.take_unfilled(repo, unfilled);
    // More of the last one's second may follow, so that second is left to the next page.
    if (!listing.whole) page.leaves_unfilled_to = std::min(runs.back().created, page.begins_at - 1s);
    for (fleet::RunReport report : runs) {
      if (report.created <= page.leaves_unfilled_to || !report.completed() || fleet_.runs.contains(report.id)) continue;
      report.created -= fleet_.github_clock_lead;
      report.updated -= fleet_.github_clock_lead;
      observer.record_run(repo, report);
      if (report.conclusion == "skipped" || report.conclusion == "action_required" ||
          report.conclusion == "startup_failure")
        continue;
      fleet::Run& run = page.runs[report.id] = {report, repo.id};
      want(page, {Endpoint::jobs, report.id}, run);
    }
  }

  void finish(fleet::Observer& observer, const fleet::Repo& repo, const Read& read) {
    RunPage& page = pages_.at(repo.id);
    page.wants.erase(read);
    const auto is_of_that_run = [&](const auto& other) { return other.first.id == read.id; };
    if (read.endpoint != Endpoint::runs && std::ranges::none_of(page.wants, is_of_that_run))
      observer.record_past_jobs(page.runs.extract(read.id).mapped());
    if (!page.wants.empty()) return;
    fleet::Unfilled unfilled = repo.unfilled;
    // An outage since the page was asked for has left more to fill in.
    if (unfilled.to == page.begins_at) unfilled.to = page.leaves_unfilled_to;
    unfilled.unread_runs += page.unread_runs;
    observer.take_unfilled(repo, unfilled);
    pages_.erase(repo.id);
  }

  std::map<fleet::Id, RunPage> pages_;  // By repository.
  std::map<fleet::Id, Time> put_off_until_;
  bool annotations_are_refused_ = false;
};

}  // namespace

std::unique_ptr<Watch> past_watch(const fleet::Fleet& fleet) { return std::make_unique<PastWatch>(fleet); }

}  // namespace runnerwatch::github

#include "github/schedule/job_read_times.h"
#include "github/schedule/run_reader.h"
#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

using fleet::Run;

// Of the queued jobs with the same labels, one stands for those that aren't known yet.
void sample_waiting_jobs(std::vector<fleet::JobReport>& page, const std::set<fleet::Id>& known) {
  std::vector<fleet::JobReport> kept;
  for (fleet::JobReport& job : page) {
    const auto sample = std::ranges::find_if(kept, [&](const fleet::JobReport& other) {
      return other.status == job.status && other.labels == job.labels && other.created <= job.created;
    });
    if (job.status == fleet::JobStatus::queued && !known.contains(job.id) && sample != kept.end()) {
      ++sample->stands_for;
    } else {
      kept.push_back(std::move(job));
    }
  }
  page = std::move(kept);
}

// One can end between two reads.
bool may_have_an_unseen_attempt(const fleet::Fleet& fleet, const Run& run) {
  return run.created >= fleet.met_anew_from(run) &&
         std::ranges::none_of(run.jobs, [&](const auto& entry) { return entry.second.attempt == run.attempt; });
}

// Follows each known run and job to its end.
class JobWatch final : public Watch {
 public:
  explicit JobWatch(const fleet::Fleet& fleet) : Watch(fleet, {Endpoint::run, Endpoint::jobs, Endpoint::job}) {}

  void plan(Agenda& agenda, Time now) override {
    const JobReadTimes read_times(fleet_, now);
    for (const auto& [id, run] : fleet_.runs) {
      if (fleet::is_settled(fleet_, run)) continue;
      const std::string& scope = scope_of(run);
      const ReadTimes times = read_times.for_jobs(run);
      if (times != ReadTimes()) agenda.plan(scope, {.endpoint = Endpoint::jobs, .id = id}, times);
      if (const When due = read_times.for_status(run); due.at != never)
        agenda.plan(scope, {.endpoint = Endpoint::run, .id = id}, {.due = due, .leeway = times.leeway});
      // A job's absence from a list proves nothing.
      for (const auto& [job_id, job] : run.jobs) {
        const bool missed = job.seen_at < run.health.read_at() && job.created < run.health.read_at();
        if (!missed || !fleet::is_unfinished(run, job, now)) continue;
        agenda.plan(scope, {.endpoint = Endpoint::job, .id = id, .item = job_id},
                    {{run.health.read_at(), "the list of jobs has missed it"}});
      }
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const Run* run = find_in(fleet_.runs, read.id);
    if (!run) return std::nullopt;
    Query query = query_of_run(read, fleet_.repos.at(run->repo).name, *run, may_have_an_unseen_attempt(fleet_, *run));
    if (read.endpoint == Endpoint::job) return query;
    query.room_for_bulk -= std::min(
        query.room_for_bulk, fleet_.bulk_of_all_jobs - std::min(fleet::bulk_of_jobs(*run), fleet_.bulk_of_all_jobs));
    if (read.endpoint == Endpoint::jobs && fleet_.has_deep_queues) {
      std::set<fleet::Id> known;
      for (const auto& [id, _] : run->jobs) known.insert(id);
      query.thin = [known](Items& page) { sample_waiting_jobs(std::get<std::vector<fleet::JobReport>>(page), known); };
    }
    return query;
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    const Run& run = fleet_.runs.at(read.id);
    if (read.endpoint == Endpoint::jobs) {
      observer.take_jobs(run, listing.as<fleet::JobReport>(), at);
    } else if (read.endpoint == Endpoint::job) {
      observer.take_job(run, listing.as<fleet::JobReport>().front(), at);
    } else {
      observer.take_run(fleet_.repos.at(run.repo), listing.as<fleet::RunReport>().front(), at);
    }
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    const Run& run = fleet_.runs.at(read.id);
    if (read.endpoint == Endpoint::jobs) {
      observer.take_failure_of_jobs(run, failure, at);
    } else if (read.endpoint == Endpoint::job && failure.trouble == fleet::Trouble::not_found && run.health.up()) {
      observer.take_deletion_of_job(run, read.item);
    }
    return ReadResult::failed;
  }
};

}  // namespace

std::unique_ptr<Watch> job_watch(const fleet::Fleet& fleet) { return std::make_unique<JobWatch>(fleet); }

}  // namespace runnerwatch::github

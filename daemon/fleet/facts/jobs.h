#pragma once

#include <map>
#include <set>

#include "base/collections.h"
#include "base/text.h"
#include "compare/results.h"
#include "fleet/facts/reports.h"

// Which jobs are real waits and real work.
namespace runnerwatch::fleet {

void shift_to_our_clock(JobReport& report, Duration lead);
// A re-run repeats the jobs that it keeps, under new ids and with their old times.
bool is_copy(const Run& run, const JobReport& report);

// The name of the job's queue: its labels, or "(group)" if it names only a runner group.
std::string runs_on(const Job& job);
std::string name_of_queue(const Labels& labels);

bool ran_on_standard_hosted_runner(const Job& job);
bool ran_on_larger_runner(const Job& job);
// Not someone else's runners under `ignore_labels`, which count as hosted too.
bool is_for_githubs_runners(const Job& job);
bool is_hosted(const Fleet& fleet, const Repo& repo, const Job& job);

// Listed as unfinished, though nothing will ever come of it.
bool is_ghost(const Run& run, const Job& job, Time now);
// Marks the queued jobs that many younger ones have overtaken while a runner idles.
void find_passed_over_jobs(Fleet& fleet, Time now);

bool is_unfinished(const Run& run, const Job& job, Time now);
bool waits_for_runner(const Run& run, const Job& job, Time now);
// Seen to have waited for `queue_wait`.
bool is_overdue(const Fleet& fleet, const Job& job);
// Queued for so long that what its cause depends on should be read now.
bool will_need_a_cause(const Fleet& fleet, const Run& run, const Job& job, Time now);
bool runs_on_own_runner(const Run& run, const Job& job, Time now);
bool is_no_success(std::string_view conclusion);
bool did_not_succeed(const Job& job);
bool lost_its_runner(const Job& job);

// One that waits for a runner, or runs on one that may be the fleet's.
bool has_unfinished_job(const Fleet& fleet, Time now);
bool has_queued_job(const Run& run);
// Completed, and its jobs have been read to their ends.
bool is_settled(const Fleet& fleet, const Run& run);

compare::KindKey kind_of(Id repo, const Job& job);
compare::KindKey kind_of(Id repo, const std::string& workflow, const std::string& name);

// GitHub's larger runners have free names and ordinary groups, and their machines can show in a runner list.

// NAME, if the machine is called NAME_hexdigits.
std::optional<std::string> larger_runner_named_in(const std::string& machine);

void note_larger_runner(Org& org, const std::string& name);

// Whether these labels name a larger runner of the repository's organisation or of an enterprise.
bool names_a_larger_runner(const Fleet& fleet, const Repo& repo, const Labels& labels);

// GitHub lists the legs that `max-parallel` holds back as queued, and no route tells of that limit.

// Whether another leg of the job's matrix is running, and so may be what holds it back.
bool has_a_running_leg(const Fleet& fleet, const Job& job);

// Takes a queued job as held while that is so and its pool has room. Its wait begins when no leg runs any more.
void find_legs_held_back(Fleet& fleet, Time now);

// Finished legs of one matrix and one queue, of which each that had to wait began as another ended.
struct Turns {
  Labels labels;
  std::size_t at_once = 0;
  std::map<Id, Time> released;  // By job, the end that it followed.
};

// Among the jobs of one run.
std::vector<Turns> turns_among(const std::vector<const JobReport*>& jobs);

// For a run from the past: where there are more runners than legs ran at once, a leg's wait begins with its turn.
void time_legs_from_their_turns(const Fleet& fleet, Run& run);

}  // namespace runnerwatch::fleet

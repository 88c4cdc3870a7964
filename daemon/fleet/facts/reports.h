#pragma once

#include "fleet/facts/ids.h"
#include "fleet/facts/labels.h"
#include "fleet/facts/version.h"
#include "judge/step.h"

// What GitHub said, decoded. Times are on GitHub's clock until the fleet takes them in.
namespace runnerwatch::fleet {

struct RunnerReport {
  Id id = 0;
  std::string name;
  Labels labels;
  bool online = false;
  bool busy = false;
  // The list's `ephemeral`, as true or as false. Recorded lists say neither.
  bool flagged_ephemeral = false;
  bool flagged_static = false;
  std::optional<Version> version;
  std::optional<Id> group;
  System system = System::unknown;
  std::string unknown_status;  // A word that is neither online nor offline.

  bool offline() const { return !online && unknown_status.empty(); }
};

struct GroupReport {
  enum class Repos { all, selected, private_only };

  Id id = 0;
  std::string name;
  Repos visibility = Repos::all;
  bool allows_public = true;
  std::optional<std::vector<std::string>> only_workflows;  // "acme/app/.github/workflows/x.yml@REF"

  bool restricts() const { return visibility != Repos::all || !allows_public || only_workflows; }
};

struct RepoReport {
  Id id = 0;
  std::string name;  // "acme/app"
  bool can_run_jobs = true;
  std::uint64_t default_branch = 0;  // A hash of its name; 0 where that is not given.
};

bool proposes_a_change(std::string_view event);

struct RunReport {
  Id id = 0;
  int attempt = 1;
  std::string status;
  Time created;
  Time updated;
  std::string conclusion;
  std::string commit;
  Id workflow = 0;
  std::string workflow_name;
  std::uint64_t workflow_file = 0;  // A hash of its path.
  std::uint64_t branch = 0;         // A hash of its name.
  std::optional<bool> from_fork;    // A webhook doesn't say.
  bool is_proposed = false;         // By a pull request or a merge queue.
  bool is_dispatched = false;       // By a release, a deployment or a dispatch.
  Id pull = 0;                      // Never a fork's.
  std::uint64_t base = 0;           // The branch that it is proposed for, if that is told.
  // What a runner group may ask of it. Left empty once it is completed, since a page of runs is kept for each
  // repository.
  std::optional<bool> repo_is_private;
  std::string workflow_path;
  std::vector<std::string> refs;              // Its branch or tag, and its commit.
  std::vector<std::string> called_workflows;  // "acme/shared/.github/workflows/x.yml@REF", under each of its refs.
  std::optional<RepoReport> home;             // Its repository, as that is called now.

  bool completed() const { return status == "completed"; }
};

// `held` is any wait that is not for a runner: approval, concurrency, or a status word that is new to us.
enum class JobStatus { held, queued, running, completed };

struct JobReport {
  Id id = 0;
  Id run = 0;
  Id check_run = 0;
  int attempt = 1;
  std::string workflow;
  std::string name;
  std::string url;
  JobStatus status = JobStatus::held;
  std::string conclusion;
  Labels labels;
  Time created;
  std::optional<Time> started;  // Only once a runner has taken it.
  std::optional<Time> completed;
  std::optional<Time> last_step;  // The latest start of a step that the runner reported.
  std::string runner_name;
  std::string runner_group;
  Id runner_id = 0;
  std::size_t stands_for = 1;  // With the queued jobs like it that were only counted.
  judge::FailedStep failed_step;
};

// A `workflow_job` webhook.
struct JobHint {
  RepoReport repo;
  JobReport job;
  std::string commit;
  std::uint64_t branch = 0;
};

// A run's or a job's place in a concurrency group.
struct ConcurrencyReport {
  std::string group;
  Id run = 0;
  std::string run_name;
  std::string job_name;
  bool holds_it = false;  // Else it is pending.
};

struct CutoffReport {
  std::optional<Time> last_job;
  std::optional<Time> last_registration;
};

// Each text is limited, but their number is not. So what entries hold beyond the usual is limited: for each listing,
// and for all jobs together.

// The fleet keeps several copies of it.
inline constexpr std::size_t most_bulk = std::size_t{12} << 20;

// In bytes; 0 for nearly every real one.
std::size_t bulk_of(const RunnerReport& runner);
std::size_t bulk_of(const JobReport& job);
std::size_t bulk_of(const RunReport& run);
std::size_t bulk_of(const RepoReport& repo);
std::size_t bulk_of(const GroupReport& group);

std::size_t bulk_of_jobs(const Run& run);

}  // namespace runnerwatch::fleet

#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/container/flat_map.hpp>

#include "base/time.h"

// The truth about a simulated organisation, `acme`. It shares no type or rule with the daemon's model.
namespace runnerwatch::sim {

using Id = std::int64_t;
using Labels = std::vector<std::string>;

inline const Labels linux_labels{"self-hosted", "Linux", "X64"};

// Annotations, as GitHub words them. One that begins with `warning` has that level.
namespace said {
inline const std::string warning = "##[warning]";
inline const std::string exit_1 = "Process completed with exit code 1.";
inline const std::string lost =
    "The self-hosted runner lost communication with the server. Verify the machine is running.";
inline const std::string shutdown = "The runner has received a shutdown signal.";
inline const std::string disk_full = "System.IO.IOException: No space left on device";
inline const std::string no_runner =
    "This request was automatically failed because there were no enabled runners online.";
inline const std::string superseded = "Canceling since a higher priority waiting request for 'ci-main' exists";
inline const std::string fail_fast = "The job was canceled because \"build\" failed.";
inline const std::string outdated =
    "You are currently using runner version 2.317.0. Please update to the latest version 2.319.0";
}  // namespace said

struct Runner {
  Id id = 0;
  std::string name;
  Labels labels;
  std::string owner = "acme";  // Or "acme/app", or "enterprises/corp".
  std::string version = "2.319.0";
  bool online = true;
  bool busy = false;
  bool ephemeral = false;
  bool hosted = false;
  Id group = 1;
  // What the list says, where that is not the truth.
  std::optional<bool> listed_online;
  std::optional<bool> listed_busy;
  std::string listed_status;
  std::string os = "Linux";
};

struct Group {
  Id id = 0;
  std::string name;
  std::optional<std::vector<std::string>> only_repos;
  bool allows_public = true;
  std::optional<std::vector<std::string>> only_workflows;
};

struct Run;

struct Repo {
  Id id = 0;
  std::string name;
  bool archived = false;
  bool is_private = true;
  std::vector<Run*> runs;  // Oldest first.
};

struct Job {
  Id id = 0;
  Run* run = nullptr;
  int attempt = 1;
  std::string name;
  Labels labels;
  std::string status = "queued";
  std::string conclusion;
  Time created;
  std::optional<Time> started;
  std::optional<Time> completed;
  Runner* runner = nullptr;
  std::string runner_version;    // As it was when the job ran.
  std::optional<Time> released;  // From approval or concurrency, which `created` includes.
  std::optional<Time> step_started;
  bool start_unstamped = false;  // `started_at` stays at `created_at`.
  std::vector<std::string> annotations;
  std::string last_step = "Build";  // It ends as the job does.
  std::vector<std::string> output;  // The end of that step's.
  std::size_t lines_of_clean_up = 20;
};

struct Run {
  Id id = 0;
  Repo* repo = nullptr;
  int attempt = 1;
  Time created;
  Time updated;
  std::string commit;  // If it shares one.
  std::string branch = "main";
  std::string event = "push";
  std::string workflow = "CI";
  bool jobs_name_the_workflow = true;  // The API allows null.
  bool from_fork = false;
  Id pull = 0;
  std::string forced_status;  // For runs whose status belies their jobs.
  std::string forced_conclusion;
  std::string concurrency_group;
  std::vector<Job*> jobs;
  std::map<std::string, std::string> called_workflows;  // The ref of each file.

  std::string status() const;
  std::string head_commit() const;
};

struct Comment {
  Id pull = 0;
  std::string body;
  std::string author = "ci";
};

class World {
 public:
  explicit World(Time start);

  Time now;
  std::string latest_version = "2.319.0";
  std::map<std::string, Time> cutoffs;
  std::map<std::string, Time> registration_cutoffs;

  bool lists_versions = true;
  bool lists_flags = false;       // The schema has `ephemeral` and `runner_group_id`, but recorded lists don't.
  bool tells_concurrency = true;  // Enterprise Server doesn't.
  bool is_user = false;           // `acme` is then a personal account.
  bool full_size = false;         // Replies are as large as GitHub's.
  bool serves_step_logs = true;   // Enterprise Server doesn't.
  bool steps_move = false;        // A running job changes every minute.
  std::map<std::string, std::vector<std::string>> larger_runners{{"acme", {}}};  // By owner.
  std::map<Id, Group> groups{{1, {1, "Default"}}};
  // Whether a list should skip this runner, run or job this time.
  std::function<bool(Id)> skips;
  // Called for each change that GitHub sends a webhook for.
  std::function<void(const Job&)> on_change;
  std::function<void(const Job& failed, Job& again)> on_rerun;  // Through the API.

  boost::container::flat_map<Id, Runner*> runners;  // Those that are registered.
  std::map<Id, Repo> repos;
  std::map<std::string, Id> names;  // In lower case, old ones too.
  std::map<Id, Run> runs;
  std::map<Id, Job> jobs;
  std::map<Id, std::string> pulls;  // Their head commits.
  std::map<Id, Comment> comments;

  Runner& add_runner(std::string name, Labels labels = linux_labels);
  // A scale set's runner: ephemeral, with no labels and a generated name.
  Runner& add_pod(const std::string& scale_set);
  // Another autoscaler's: ephemeral too, but with ordinary labels and a name that says nothing.
  Runner& add_machine(Labels labels);
  Runner& hosted_runner();
  void remove(const Runner& runner);

  Repo& repo(const std::string& name);
  void rename(Repo& repo, const std::string& name);

  Run& add_run(const std::string& repo_name = "app", Duration age = {});
  void remove(Run& run);
  // For a new commit of that pull request.
  Run& add_pull_run(Id number, const std::string& repo_name = "app");
  // Starts another attempt, which keeps the jobs that succeeded as copies.
  void rerun(Run& run);

  Job& queue(Run& run, Labels labels, Duration age = {});
  // In a run of its own.
  Job& queue(Labels labels, Duration age = {});
  Job& start(Job& job, Runner& runner);
  Job& finish(Job& job, const std::string& conclusion = "success", std::vector<std::string> annotations = {});

 private:
  Job& add_job(Run& run, Labels labels, Duration age);
  void set_status(Job& job, const std::string& status) const;

  std::deque<Runner> every_runner_;
  Id next_id_ = 90'000'000'000;
};

}  // namespace runnerwatch::sim

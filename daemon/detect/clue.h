#pragma once

#include <array>
#include <vector>

#include "compare/comparison.h"

namespace runnerwatch::detect {

// One piece of a finding's evidence. Its kind says which fields it uses, and text/clues.cpp has its sentence.
struct Clue {
  // clang-format off
  enum class Kind {
    // Of the runner `name`.
    is_offline, offline_since, left_the_list, shut_down_in_job, lost_communication, vanished_in_job, drops_off,
    overruns_its_job, busy_with_no_job, fails_one_job, fails_jobs, has_a_full_disk, filled_its_disk, lags_its_peers, times_out, was_drained,
    // Of the runners or pools `names`.
    runners, offline, idle, busy, starting, unregistered, too_old, never_connected, busy_and_leaving, drained, pools, in_pools,
    idle_pools,
    // Of a queue.
    only_job, oldest_job, cause_is_of_repo, usual_wait, matrix_may_hold_it, history_is_unread, starts_outrun_reads,
    off_hours, list_unreadable, own_list_unread, own_list_left_out, group_unknown, ran_on_unwatched_runner,
    nearest_pool, pool_has_no_runner, repo_has_no_runner, labels_ran_before, label_has_a_comma,
    group_selects_repos, group_allows_no_public_repos, group_selects_workflows,
    version_cut_off, version_in_brownout, image_refused, image_may_be_refused,
    // Of a queue's autoscaler.
    last_runner_just_finished, slow_to_provide, label_made_for_run, scale_set_is_empty, machines_are_one_off,
    autoscaler_has_no_runner,
    // Of a pool.
    registered, failures, failed_step, common_cause, slow_jobs, slow_job, days_with_long_waits, pools_share_queues,
    // Of GitHub, and of reading it.
    hosted_jobs_wait, status_page, last_read, never_read, reading_resumes, repo_unreadable, webhooks_stopped,
    others_spend, runner_found_late, wait_found_late, loss_found_late,
  };
  // clang-format on

  Kind kind = Kind::runners;
  std::string name;
  std::vector<std::string> names;
  // A team that hears only of its own repositories is not shown a clue about another.
  std::string repo;
  std::string job;
  std::size_t count = 0;
  std::size_t total = 0;
  compare::Tally others;                // Its peers' jobs, or its earlier ones.
  std::array<std::size_t, 3> spread{};  // Of failures, over kinds of job, runs and repositories.
  Time at;
  Duration length{};
  Duration usual{};
  double pace = 0;
};

using Clues = std::vector<Clue>;

}  // namespace runnerwatch::detect

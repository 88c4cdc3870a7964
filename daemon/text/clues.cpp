#include <fmt/format.h>

#include "text/finding.h"
#include "text/phrases.h"

namespace runnerwatch::text {
namespace {

using detect::Clue;

std::string of_its_peers(const Clue& clue, std::string_view which) {
  if (clue.others.jobs == 0) return fmt::format("no other runner has run {} in the last week", which);
  return fmt::format("its peers {} of {}", clue.others.bad, clue.others.jobs);
}

std::string spread_of(const Clue& clue) {
  return fmt::format("{} of job, in {} of {}", count_of(clue.spread[0], "kind"), count_of(clue.spread[1], "run"),
                     count_of(clue.spread[2], "repository", "repositories"));
}

// Without its full stop. A table of sentences, so it is long but flat.
// NOLINTNEXTLINE(readability-function-cognitive-complexity)
std::string sentence_on(const Clue& clue) {
  using enum Clue::Kind;
  using fmt::format;
  const std::string name = short_name(clue.name);
  const auto names = [&] { return name_some(clue.names); };
  const auto at = [&] { return readable_time(clue.at); };
  const auto job = [&] {
    return clue.repo.empty() ? "a job of a repository that is no longer watched"
                             : format("\"{}\" in {}", short_name(clue.job), clue.repo);
  };
  const auto length = [&] { return describe(clue.length); };
  const auto usual = [&] { return describe(clue.usual); };
  // clang-format off
  switch (clue.kind) {
    case is_offline: return name + " is offline";
    case offline_since: return format("{} has been offline since {}{}", name, at(), clue.repo.empty() ? "" : ", in the middle of " + job());
    case left_the_list: return format("{} left GitHub's list at about {}, and jobs now wait for the runners that remain", name, at());
    case shut_down_in_job: return format("{} was shut down during {}, which ended at {}", name, job(), at());
    case lost_communication: return format("{} lost communication during {}, which ended at {}", name, job(), at());
    case vanished_in_job: return format("{} vanished at about {}, in the middle of {}", name, at(), job());
    case drops_off: return format("{} has dropped off and returned {} in {}, last at {}", name, count_of(clue.count, "time"), length(), at());
    case overruns_its_job: return format("{} has been running {} for {}; in {} passes it never took more than {}", name, job(), length(), clue.count, usual());
    case busy_with_no_job: return format("{} has been busy since {}, with no job in any repository that the token can see", name, at());
    case fails_one_job: return format("{} failed {} {} of {} times; {}", name, job(), clue.count, clue.total, of_its_peers(clue, "it"));
    case fails_jobs: return format("{} failed {} of {}, last {}; on the same kinds of job, {}", name, clue.count, count_of(clue.total, "job"), job(), of_its_peers(clue, "any"));
    case lags_its_peers: return format("{} took about {:.1f} times as long as its peers for {} of {}, last {} for {}, where they take {}", name, clue.pace, clue.count, count_of(clue.total, "job"), length(), job(), usual());
    case times_out: return format("{} ran out of time in {} of {}; {}. The last was {}, after {}, which they pass in {}", name, clue.count, count_of(clue.total, "job"), of_its_peers(clue, "any"), job(), length(), usual());
    case has_a_full_disk: return format("{} has a full disk, and fails jobs for it, last {}", name, job());
    case filled_its_disk: return format("{} filled its disk during {}", name, job());

    case runners: return "Runners: " + names();
    case offline: return "Offline: " + names();
    case idle: return "Idle: " + names();
    case busy: return "Busy: " + names();
    case starting: return "Starting: " + names();
    case unregistered: return "No longer registered: " + names();
    case too_old: return "Too old to be given jobs: " + names();
    case never_connected: return "Registered, but offline: " + names();
    case busy_and_leaving: return "Busy, and gone after this job: " + names();
    case pools: return "Pools: " + short_names(clue.names, 3);
    case in_pools: return format("In {}: {}", count_of(clue.names.size(), "pool"), short_names(clue.names, 3));
    case idle_pools: return "Runners are online and idle in " + short_names(clue.names, 5);

    case only_job: return "The job is " + job();
    case oldest_job: return "The oldest job is " + job();
    case cause_is_of_repo: return "This cause is that of the jobs in " + clue.repo;
    case usual_wait: return "On a usual busy day, its jobs wait up to " + usual();
    case matrix_may_hold_it: return "Other legs of the oldest job's matrix are running, so its max-parallel may hold it too";
    case history_is_unread: return "The history is being filled in, and will show whether such waits are usual here";
    case starts_outrun_reads: return "Its jobs are starting faster than they can be read";
    case off_hours: return "The pool is in its off hours";
    case list_unreadable: return format("The runners of {} can't be read{}{}", clue.name, clue.names.empty() ? "" : ": ", join(clue.names, ""));
    case own_list_unread: return "The repository's own runners haven't been read yet";
    case own_list_left_out: return "The repository's own runners aren't read, since repo_runners is false";
    case group_unknown: return "GitHub doesn't say which group a queued job asks for";
    case ran_on_unwatched_runner: return format("Such a job ran on {}, which is in no watched list", name);
    case nearest_pool: return format("The nearest pool is {}, which lacks {}", name, names());
    case pool_has_no_runner: return format("The pool {} would serve it, but has no runner registered", name);
    case repo_has_no_runner: return "No runner is registered for " + clue.repo;
    case labels_ran_before: return "Jobs with these labels have run before";
    case label_has_a_comma: return format("\"{}\" is one label. For several, write runs-on as a list", name);
    case group_selects_repos: return format("The group {} is limited to selected repositories, and {} is not one of them", name, clue.repo);
    case group_allows_no_public_repos: return format("The group {} allows no public repositories, and {} is public", name, clue.repo);
    case group_selects_workflows: return format("The group {} is limited to selected workflows, and {} at {} is not one of them", name, clue.names.at(0), clue.names.at(1).empty() ? "this ref" : clue.names.at(1));
    case version_cut_off: return format("GitHub stopped giving jobs to {} at {}", name, at());
    case version_in_brownout: return "GitHub holds jobs back from outdated versions in brownouts. The latest is " + name;
    case image_refused: return format("The newest runner of {} was on {}, which GitHub has refused since {}", name, names(), at());
    case image_may_be_refused: return format("Its newest runner was on {}. GitHub gives no cut-off for that, and may refuse it", name);

    case last_runner_just_finished: return "The last has only just finished";
    case slow_to_provide: return format("It has provided none for {}, and often takes up to {}", length(), usual());
    case label_made_for_run: return "Its label is made for its run, and no machine has it";
    case scale_set_is_empty: return format("Such a job ran on {}, and its scale set has no runner now", name);
    case machines_are_one_off: return "Each of its recent jobs ran on a machine of its own, and none is registered now";
    case autoscaler_has_no_runner: return format("The autoscaler of {} has no runner registered for it", name);

    case registered: return count_of(clue.count, "runner is", "runners are") + " registered";
    case failures: return format("{} of its last {} failed: {}{}", clue.count, count_of(clue.total, "job"), spread_of(clue), clue.others.jobs == 0 ? "" : format(". Before that, {} of {} such jobs failed", clue.others.bad, clue.others.jobs));
    case slow_jobs: return format("{} of its last {} took about {:.1f} times as long as they used to: {}", clue.count, count_of(clue.total, "job"), clue.pace, spread_of(clue));
    case slow_job: return format("The last was {}, which took {} where it used to take {}", job(), length(), usual());
    case failed_step: return format("{} of the recent failures were in \"{}\"", clue.count == clue.total ? "All" : "Most", name);
    case common_cause: return format("For {} the cause is {}", clue.count, clue.name);
    case days_with_long_waits: return format("On {} of the last {} with jobs, over one job in twenty waited past {}", clue.count, count_of(clue.total, "day"), length());
    case pools_share_queues: return "These pools share queues, so they are sized together";

    case hosted_jobs_wait: return format("{} {} for GitHub's own runners", count_of(clue.count, "job has waited", "jobs have waited up to"), length());
    case status_page: return format("The status page has reported {} since {} or before", name, at());
    case last_read: return format("Its {} were last read at {}", name, at());
    case never_read: return format("Its {} were not read since the start", name);
    case reading_resumes: return "Reading resumes at " + at();
    case repo_unreadable: return format("{}: {}", clue.repo, clue.name);
    case webhooks_stopped: return "Webhooks have stopped; the last came at " + at();
    case others_spend: return format("Others have made {} requests within an hour", clue.count);
    case runner_found_late: return format("A dead runner is found within {}, where {} is promised", length(), usual());
    case was_drained: return format("{} was drained by {} at {}: {}", short_name(clue.name), clue.names[0], readable_time(clue.at), clue.names[1]);
    case drained: return format("Out of service: {}", short_names(clue.names, 5));
    case loss_found_late: return format("A lost job is found within {}, where {} is promised", length(), usual());
    case wait_found_late: break;
  }
  // clang-format on
  return format("A waiting job is found within {}, where {} is promised", length(), usual());
}

}  // namespace

std::vector<std::string> in_words(const detect::Clues& clues) {
  return list_of(clues, [](const Clue& clue) { return sentence_on(clue) + "."; });
}

std::vector<std::string> evidence_of(const detect::Finding& finding) {
  auto lines = list_of(finding.host_causes, [](const detect::RunnerCause& shown) {
    return fmt::format("{}: {}. {}", short_name(shown.runner), name_of(shown.cause), shown.detail);
  });
  std::ranges::move(in_words(finding.clues), std::back_inserter(lines));
  return lines;
}

}  // namespace runnerwatch::text

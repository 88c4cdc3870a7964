#include "fleet/facts/jobs.h"

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

// GitHub ends a queued job after 24 hours, and has been seen to take 26 minutes more.
constexpr Duration longest_real_wait = 24h + 30min;

constexpr std::size_t overtakings_of_a_ghost = 20;

// The jobs of one repository that ask for the same labels.
struct Rivals {
  std::vector<Job*> waiting;
  std::vector<const Job*> started;
};

void note_overtaking(Job& job, const std::vector<const Job*>& started_by_age) {
  std::vector<Id>& overtaken_by = job.overtaken_by;
  auto other = std::ranges::upper_bound(started_by_age, job.queued_at, {}, &Job::created);
  // A job that started after the wait was last confirmed may not have overtaken it.
  for (; other != started_by_age.end() && (*other)->created <= job.seen_at; ++other) {
    if (overtaken_by.size() == overtakings_of_a_ghost) return;
    if ((*other)->started <= job.seen_at && !holds(overtaken_by, (*other)->id)) overtaken_by.push_back((*other)->id);
  }
}

using IdleRunners = std::vector<std::pair<const RunnerList*, const Runner*>>;

IdleRunners idle_runners(const Fleet& fleet, const Repo& repo, const Labels& labels) {
  IdleRunners idle;
  for (const RunnerList* list : fleet.lists_serving(repo)) {
    for (const auto& [_, runner] : list->runners) {
      if (runner.stays_idle(fleet.policy) && runner.offered.covers(labels)) idle.emplace_back(list, &runner);
    }
  }
  return idle;
}

void find_ghosts_among(const Fleet& fleet, Rivals& rivals) {
  std::ranges::sort(rivals.started, {}, &Job::created);
  std::optional<IdleRunners> idle;
  for (Job* job : rivals.waiting) {
    note_overtaking(*job, rivals.started);
    const bool is_overtaken = job->overtaken_by.size() == overtakings_of_a_ghost;
    if (is_overtaken && !idle) idle = idle_runners(fleet, fleet.repo_of(*job), job->labels);
    job->passed_over =
        is_overtaken && std::ranges::any_of(*idle, [&](const auto& each) {
          return !is_made_for_another_run(*each.second, *job) && !denial(fleet, *each.first, *each.second, *job);
        });
  }
}

bool looks_hosted(const Labels& labels) {
  constexpr std::array prefixes{"ubuntu-", "windows-", "macos-", "xcode-"};
  return !labels.has("self-hosted") && std::ranges::any_of(labels.names(), [&](const std::string& label) {
    return std::ranges::any_of(prefixes, [&](const char* prefix) { return label.starts_with(prefix); });
  });
}

constexpr std::size_t fewest_hex_digits = 8;
constexpr std::size_t most_larger_runners = 1000;

}  // namespace

void shift_to_our_clock(JobReport& report, Duration lead) {
  report.created -= lead;
  for (std::optional<Time>* time : {&report.started, &report.completed, &report.last_step}) {
    if (*time) **time -= lead;
  }
}

bool is_copy(const Run& run, const JobReport& report) {
  if (report.attempt == 1 || report.status != JobStatus::completed) return false;
  if (!report.started) return report.completed.value_or(never) < report.created;
  if (*report.started < report.created) return true;
  return std::ranges::any_of(run.jobs, [&](const auto& entry) {
    const Job& other = entry.second;
    return other.attempt < report.attempt && other.name == report.name && other.runner_name == report.runner_name &&
           other.started && std::chrono::abs(*other.started - *report.started) < 2s;
  });
}

std::string runs_on(const Job& job) { return name_of_queue(job.labels); }

std::string name_of_queue(const Labels& labels) { return labels.empty() ? "(group)" : labels.joined(); }

bool ran_on_standard_hosted_runner(const Job& job) { return job.runner_group == "GitHub Actions"; }

bool ran_on_larger_runner(const Job& job) {
  const auto name = larger_runner_named_in(job.runner_name);
  return name && job.labels == Labels({*name});
}

bool is_for_githubs_runners(const Job& job) {
  return job.hosted &&
         (job.started ? ran_on_standard_hosted_runner(job) || ran_on_larger_runner(job) : looks_hosted(job.labels));
}

bool is_hosted(const Fleet& fleet, const Repo& repo, const Job& job) {
  if (ran_on_standard_hosted_runner(job)) return true;
  if (job.runner_listed || (job.started && fleet.list_holding(repo, job.runner_name))) return false;
  if (fleet.thresholds(job).ignores(job.labels)) return true;
  if (!looks_hosted(job.labels) && !names_a_larger_runner(fleet, repo, job.labels) && !ran_on_larger_runner(job))
    return false;
  // Self-hosted pools use such names too, so what is known of them outranks the hint.
  return !names_a_scale_set(job.runner_name) && pools_serving(fleet, repo.scope, job.labels).empty();
}

bool is_ghost(const Run& run, const Job& job, Time now) {
  if (job.status == JobStatus::completed) return false;
  if (run.completed() && job.attempt <= run.attempt) return true;
  return job.status == JobStatus::queued && (job.passed_over || now - job.queued_at > longest_real_wait);
}

void find_passed_over_jobs(Fleet& fleet, Time now) {
  std::map<Id, std::map<std::vector<std::string>, Rivals>> long_waits;  // By repository and labels.
  for (auto& [_, run] : fleet.runs) {
    for (auto& [id, job] : run.jobs) {
      const bool waited_long =
          waits_for_runner(run, job, now) && now - job.queued_at > fleet.thresholds(job).queue_wait / 2;
      if (waited_long && !job.labels.empty()) long_waits[run.repo][job.labels.names()].waiting.push_back(&job);
    }
  }
  for (const auto& [_, run] : fleet.runs) {
    auto* by_labels = find_in(long_waits, run.repo);
    if (!by_labels) continue;
    for (const auto& [id, other] : run.jobs) {
      Rivals* rivals = other.started && !other.copy ? find_in(*by_labels, other.labels.names()) : nullptr;
      if (rivals) rivals->started.push_back(&other);
    }
  }
  for (auto& [_, by_labels] : long_waits) {
    for (auto& [labels, rivals] : by_labels) find_ghosts_among(fleet, rivals);
  }
}

bool will_need_a_cause(const Fleet& fleet, const Run& run, const Job& job, Time now) {
  if (job.status != JobStatus::queued || is_ghost(run, job, now)) return false;
  const Duration just_in_time = fleet.thresholds(job).queue_wait - 2 * fleet.policy.interval;
  return std::max(now - job.queued_at, Duration{}) >= fleet.policy.look_for_cause_after.value_or(just_in_time);
}

bool proposes_a_change(std::string_view event) { return event.starts_with("pull_request") || event == "merge_group"; }

bool is_no_success(std::string_view conclusion) {
  return conclusion != "success" && conclusion != "skipped" && conclusion != "neutral";
}

bool did_not_succeed(const Job& job) { return job.status == JobStatus::completed && is_no_success(job.conclusion); }

bool lost_its_runner(const Job& job) { return job.runner_lost || (job.cause && judge::is_loss_of_runner(*job.cause)); }

bool is_unfinished(const Run& run, const Job& job, Time now) {
  return job.status != JobStatus::completed && !is_ghost(run, job, now);
}

bool waits_for_runner(const Run& run, const Job& job, Time now) {
  return job.status == JobStatus::queued && !job.hosted && !job.held_by_matrix && !is_ghost(run, job, now);
}

bool is_overdue(const Fleet& fleet, const Job& job) { return job.confirmed_wait() >= fleet.thresholds(job).queue_wait; }

bool runs_on_own_runner(const Run& run, const Job& job, Time now) {
  return job.status == JobStatus::running && job.started && !job.hosted && !is_ghost(run, job, now);
}

bool has_unfinished_job(const Fleet& fleet, Time now) {
  return std::ranges::any_of(fleet.runs, [&](const auto& run) {
    return std::ranges::any_of(run.second.jobs, [&](const auto& entry) {
      const Job& job = entry.second;
      return will_need_a_cause(fleet, run.second, job, now) ||
             (job.status == JobStatus::running && !ran_on_standard_hosted_runner(job));
    });
  });
}

bool has_queued_job(const Run& run) {
  return std::ranges::any_of(run.jobs, [](const auto& entry) { return entry.second.status == JobStatus::queued; });
}

bool is_settled(const Fleet& fleet, const Run& run) {
  if (!run.completed() || run.jobs_outdated()) return false;
  // Jobs can lag behind their run for a moment; those that still do later are ghosts.
  const bool waited = run.health.read_at() - run.changed_at >= 2 * fleet.policy.interval;
  return std::ranges::all_of(run.jobs, [&](const auto& entry) {
    return entry.second.status == JobStatus::completed || (waited && entry.second.attempt <= run.attempt);
  });
}

compare::KindKey kind_of(Id repo, const Job& job) { return kind_of(repo, job.workflow, job.name); }

compare::KindKey kind_of(Id repo, const std::string& workflow, const std::string& name) {
  return stable_hash(fmt::format("{}\n{}\n{}", repo, workflow, name));
}

std::optional<std::string> larger_runner_named_in(const std::string& machine) {
  const std::size_t mark = machine.find_last_not_of("0123456789abcdef");
  if (mark == std::string::npos || mark == 0 || machine[mark] != '_' || machine.size() - mark <= fewest_hex_digits)
    return std::nullopt;
  return lower(machine.substr(0, mark));
}

void note_larger_runner(Org& org, const std::string& name) {
  Labels& seen = org.hosted_labels_seen;
  if (!seen.has(name) && seen.names().size() < most_larger_runners) seen = seen.with(Labels({name}));
}

bool names_a_larger_runner(const Fleet& fleet, const Repo& repo, const Labels& labels) {
  const auto has_them = [&](const std::string& owner) {
    const Org& org = fleet.orgs.at(owner);
    return org.hosted_labels.covers(labels) || org.hosted_labels_seen.covers(labels);
  };
  return !labels.empty() && (has_them(repo.org_list) || std::ranges::any_of(fleet.policy.enterprises, has_them));
}

}  // namespace runnerwatch::fleet

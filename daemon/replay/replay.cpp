#include "replay/replay.h"

#include <fmt/format.h>

#include "core/monitor.h"
#include "replay/player.h"

namespace runnerwatch::replay {
namespace {

using Notes = std::vector<std::string>;

// A shorter recording is played from its start, since it has no day to spare.
constexpr Duration shortest_with_a_past = 3 * one_day;
constexpr std::int64_t most_steps = 50'000;
// After this long with no job, nothing changes until the next.
constexpr Duration longest_quiet_played = 2 * one_day;

// The configuration says which of the recording's repositories are watched, if it watches any of them.
void choose_scopes(Recording& recording, fleet::Policy& policy, Notes& notes) {
  policy.orgs.insert(policy.orgs.end(), policy.users.begin(), policy.users.end());
  policy.users.clear();
  policy.enterprises.clear();
  const auto is_watched = [&](const RecordedJob& job) {
    const std::string owner = fleet::owner_of(job.repo);
    return holds(policy.orgs, owner) ? fleet::watches_repo(policy, owner, job.repo)
                                     : holds(policy.repos, lower(job.repo));
  };
  const bool watches_some = std::ranges::any_of(recording.jobs, is_watched);
  if (!watches_some && !policy.watched().empty())
    notes.emplace_back("The configuration watches none of its repositories, so all of them were played.");
  if (const std::size_t others = watches_some ? std::erase_if(recording.jobs, std::not_fn(is_watched)) : 0; others > 0)
    notes.push_back(
        fmt::format("{} left out, in repositories that aren't watched.", count_of(others, "job was", "jobs were")));
  std::set<std::string> orgs;
  std::set<std::string> repos;
  for (const RecordedJob& job : recording.jobs) {
    const bool is_by_name = watches_some && !holds(policy.orgs, fleet::owner_of(job.repo));
    (is_by_name ? repos : orgs).insert(is_by_name ? lower(job.repo) : fleet::owner_of(job.repo));
  }
  policy.orgs.assign(orgs.begin(), orgs.end());
  policy.repos.assign(repos.begin(), repos.end());
  if (!watches_some) policy.repo_rules.clear();
}

Time end_of(const Recording& recording) {
  Time end = recording.header ? recording.header->recorded_at : long_ago;
  for (const RecordedJob& job : recording.jobs)
    end = std::max({end, job.created, job.started.value_or(long_ago), job.completed.value_or(long_ago)});
  return end;
}

// A file that was collected bit by bit has jobs as they were at some earlier time, which isn't known.
void leave_out_stale_jobs(Recording& recording, Time end, Notes& notes) {
  std::map<std::string_view, Time> last_starts;
  for (const RecordedJob& job : recording.jobs) {
    if (job.started) last_starts[job.runner_name] = *job.started;
  }
  const auto is_stale = [&](const RecordedJob& job) {
    return !job.completed &&
           (job.started ? last_starts.at(job.runner_name) > *job.started : job.created < end - 2 * one_day);
  };
  if (recording.header || std::ranges::none_of(recording.jobs, is_stale)) return;
  const std::size_t unfinished = std::erase_if(recording.jobs, [](const RecordedJob& job) { return !job.completed; });
  notes.push_back(fmt::format("{} left out, since the file doesn't say when each was last seen.",
                              count_of(unfinished, "unfinished job was", "unfinished jobs were")));
}

void note_runners(const Recording& recording, const std::vector<StaticRunner>& runners, Time from, Notes& notes) {
  const Time watched_from = recording.header ? recording.header->watched_from : never;
  if (recording.header) {
    const std::size_t listed = recording.header->static_runners.size();
    notes.push_back(fmt::format(
        "It lists {}, with the labels of when it was made.{} Any other runner is listed while it has a job.",
        count_of(listed, "static runner"),
        runners.size() > listed
            ? fmt::format(" {} more had gone by then, and left after the last job.", runners.size() - listed)
            : ""));
  } else {
    notes.push_back(
        fmt::format("It has no runner list. {} several jobs, which marks a static runner, with the labels of those "
                    "jobs. Any other is listed while it has a job.",
                    count_of(runners.size(), "runner took", "runners took")));
  }
  if (watched_from <= from || runners.empty()) return;
  std::vector<std::string> silent;
  for (const StaticRunner& runner : runners) {
    if (runner.assumed_outages > 0 && runner.offline.back().to > from) silent.push_back(runner.name);
  }
  notes.push_back(fmt::format(
      "It doesn't say when runners were offline{}. One that took no job while jobs waited for it is taken to have "
      "been at work that wasn't recorded, or after {} to have been offline{}.",
      watched_from == never ? "" : " before " + readable_time(watched_from), describe(silence_of_an_outage),
      silent.empty() ? "" : ": " + name_some(silent)));
}

void note_what_is_lacking(const Recording& recording, Notes& notes) {
  const auto lacks_a_cause = [](const RecordedJob& job) {
    return job.completed && job.conclusion != "success" && job.cause.empty();
  };
  if (const auto jobs = std::ranges::count_if(recording.jobs, lacks_a_cause); jobs > 0) {
    notes.push_back(
        fmt::format("It has no cause for {} that did not succeed. A failure is taken for the change's own, and a "
                    "cancellation for a newer run's.",
                    count_of(jobs, "job")));
  }
  const bool has_hosted_jobs = std::ranges::count(recording.jobs, "GitHub Actions", &RecordedJob::runner_group) > 0;
  notes.push_back(
      fmt::format("It has no runner versions, runner groups or machines' metrics{}, so nothing is told of those.",
                  has_hosted_jobs ? "" : ", and no job of GitHub's own runners to show its outages"));
}

void run(core::Monitor& monitor, Player& player, Time& now, Time to) {
  const Duration interval = monitor.fleet().policy.interval;
  for (Time step = now, last_activity = now; step <= to; step += interval) {
    now = step;
    player.show(monitor.observer(), now);
    // A large fleet is planned in one step, and judged in the next.
    for (int turn = 0; turn < 2; ++turn) monitor.advance(now);
    while (monitor.dispatcher().next_wake() < step + interval)
      monitor.advance(now = std::max(monitor.dispatcher().next_wake(), now + 1ms));
    monitor.history() = {};
    const Time next = player.next_activity(step);
    if (next <= step) last_activity = step;
    if (step - last_activity > longest_quiet_played) step = std::max(step, std::min({next, to, step + 1h}) - interval);
  }
}

}  // namespace

Played play(Recording recording, core::Options options, std::optional<Time> from,
            const std::function<void(const Message&)>& on_message) {
  Played played;
  Notes& notes = played.notes;
  choose_scopes(recording, options.policy, notes);
  std::ranges::stable_sort(recording.jobs, {},
                           [](const RecordedJob& job) { return job.started.value_or(job.created); });
  played.to = end_of(recording);
  leave_out_stale_jobs(recording, played.to, notes);
  if (recording.jobs.empty()) throw NothingToPlay("it has no job that asked for a runner");
  const Time first = std::ranges::min_element(recording.jobs, {}, &RecordedJob::created)->created;
  played.jobs = recording.jobs.size();
  played.from = std::max(from.value_or(played.to - first >= shortest_with_a_past ? first + one_day : first), first);
  if (played.from > played.to) throw NothingToPlay("it ends at " + readable_time(played.to) + ", before --from");
  notes.insert(
      notes.begin(),
      played.from == first
          ? "It was played with no history, so nothing was usual until a day had passed."
          : fmt::format("Its first {} served as history, as when a first start fills in the past. --from changes that.",
                        describe(played.from - first)));
  auto runners = static_runners_in(recording, played.to);
  note_runners(recording, runners, played.from, notes);
  note_what_is_lacking(recording, notes);

  fleet::Policy& policy = options.policy;
  const Duration interval =
      std::min<Duration>(std::chrono::ceil<std::chrono::seconds>((played.to - played.from) / most_steps), 30s);
  policy.interval = std::max(policy.interval, interval);
  policy.fill_history = {};
  notes.push_back(fmt::format("Everything was read every {}, with no rate limit.", describe(policy.interval)));
  if (options.actions.rerun || options.actions.comment)
    notes.emplace_back(
        "It names no pull request or fork, and only a cause that it has can make a job lost. So no comment is shown, "
        "and re-runs may differ.");
  if (options.receivers.empty()) {
    options.receivers = {{.name = "slack", .kind = notify::SlackOptions{"https://slack.invalid/"}}};
    notes.emplace_back("The configuration has no receiver, so these are for Slack with the default route.");
  }
  for (const notify::ReceiverOptions& receiver : options.receivers) played.receivers.push_back(receiver.name);

  Time now = played.from;
  options.plan = github::read_nothing();
  options.dry_run = true;
  options.actions.reads_first = false;
  options.on_dry_run = [&](const std::string& receiver, const notify::Batch& batch) {
    Message message{now, receiver};
    for (const notify::Item& item : batch) {
      if (item.delivery.event != alert::Event::refresh) message.deliveries.push_back(item.delivery);
    }
    if (!message.deliveries.empty()) on_message(message);
  };
  core::Monitor monitor(options, {}, now, 1);
  Player player(recording, std::move(runners), played.from);
  // For the last fault to be told, or to end.
  const Duration aftermath = options.timing.group_wait + options.timing.resolve_after + 2 * policy.interval;
  run(monitor, player, now, played.to + aftermath);
  played.actions = list_of(monitor.actor().memory().ledger.actions, [](const auto& entry) { return entry.second; });
  return played;
}

}  // namespace runnerwatch::replay

#include <fmt/format.h>

#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

using fleet::RunnerList;

// When a reading that still shows it offline will make it lost.
Time next_threshold(const fleet::Thresholds& thresholds, const fleet::Runner& runner) {
  if (!runner.offline() || runner.presence.off_duty || (runner.ephemeral && !runner.busy)) return never;
  const bool in_job = runner.busy && runner.presence.offline_for < thresholds.offline_after_in_job();
  const Duration left =
      (in_job ? thresholds.offline_after_in_job() : thresholds.offline_after) - runner.presence.offline_for;
  return left > 0s ? runner.seen_at + left : never;
}

// Runner lists, and single runners that a list has missed.
class RunnerWatch final : public Watch {
 public:
  RunnerWatch(const fleet::Fleet& fleet, Condition is_needed)
      : Watch(fleet, {Endpoint::runners, Endpoint::runner}), is_needed_(is_needed) {}

  void plan(Agenda& agenda, Time now) override {
    if (is_needed_ && !is_needed_(fleet_, now)) return;
    const Duration interval = fleet_.policy.interval;
    for (const auto& [owner, list] : fleet_.lists) {
      if (list.is_placeholder) continue;
      const auto& read_at = list.health.last_success;
      ReadTimes times{.due = {after(fleet_, read_at, list.period(interval)), "a runner may have gone offline"},
                      .spare = {after(fleet_, read_at, interval), "gauges"}};
      if (list.on_demand && list.runners.empty() && list.health.up()) {
        times = {{list.suggested ? *read_at + discovery_period(fleet_.policy) : never,
                  "the repository may have runners of its own"}};
      }
      agenda.plan(list.scope, {.endpoint = Endpoint::runners, .name = owner},
                  sooner(times, plan_suspects(agenda, list, times.due.at)));
    }
  }

  std::optional<Query> query(const Read& read) const override {
    if (!fleet_.lists.contains(read.name)) return std::nullopt;
    const std::string path = owner_path(read.name) + "/actions/runners";
    return Query{read.endpoint == Endpoint::runners ? path : fmt::format("{}/{}", path, read.item)};
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    const RunnerList& list = fleet_.lists.at(read.name);
    const auto& runners = listing.as<fleet::RunnerReport>();
    if (read.endpoint == Endpoint::runners) {
      observer.take_runners(list, runners, at);
      return;
    }
    // If it answers to another name now, the old name is gone.
    if (!list.runners.contains(runners.front().name)) observer.take_deletion_of_runner(list, read.item, at);
    observer.take_runner(list, runners.front(), at);
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    const RunnerList& list = fleet_.lists.at(read.name);
    if (read.endpoint == Endpoint::runners) {
      observer.take_failure_of_runners(list, failure, at);
      const bool matters =
          fleet_.scopes.contains(list.owner) || !list.runners.empty() || (list.health.last_success && !list.on_demand);
      return matters ? ReadResult::failed : skip_if_refused(failure);
    }
    // A 404 can also mean a lost permission, and then the list fails too.
    if (failure.trouble == fleet::Trouble::not_found && list.health.up())
      observer.take_deletion_of_runner(list, read.item, at);
    return ReadResult::failed;
  }

 private:
  // Runners that the list has missed, or that will pass a threshold before a long list is next read, are asked for by
  // id. Where they outnumber its pages, the list's own turn is returned instead.
  ReadTimes plan_suspects(Agenda& agenda, const RunnerList& list, Time next_listing) const {
    const Duration listing_takes = std::ssize(list.runners) / 100 * cadence::usual_reply;
    std::vector<std::pair<const fleet::Runner*, When>> suspects;
    for (const auto& [_, runner] : list.runners) {
      if (runner.to_confirm) {
        suspects.emplace_back(&runner, When{list.health.read_at(), "the list has missed it"});
      } else if (list.is_long() && runner.absences == 0) {
        const Time decisive = next_threshold(fleet_.policy.thresholds({list.scope, runner.pool}), runner);
        if (decisive < next_listing + listing_takes - cadence::head_start(fleet_.policy))
          suspects.emplace_back(&runner, When{decisive, "an offline runner's time is up"});
      }
    }
    ReadTimes listing;
    const bool too_many = list.is_long() && suspects.size() > list.runners.size() / 100;
    for (const auto& [runner, due] : suspects) {
      if (too_many && runner->absences == 0) {
        listing.due = sooner(listing.due, {std::max(due.at, list.health.read_at() + fleet_.policy.interval), due.why});
      } else {
        agenda.plan(list.scope, {.endpoint = Endpoint::runner, .item = runner->id, .name = list.owner}, {due});
      }
    }
    return listing;
  }

  Condition is_needed_;
};

}  // namespace

std::unique_ptr<Watch> runner_watch(const fleet::Fleet& fleet, Condition is_needed) {
  return std::make_unique<RunnerWatch>(fleet, is_needed);
}

}  // namespace runnerwatch::github

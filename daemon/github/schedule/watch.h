#pragma once

#include "fleet/observe/observer.h"
#include "github/schedule/cadence.h"
#include "github/schedule/plan.h"
#include "github/schedule/planner.h"

namespace runnerwatch::github {

// Where reads are planned.
class Agenda {
 public:
  virtual ~Agenda() = default;

  // The scope decides whose credential and budget it goes by.
  virtual void plan(const std::string& scope, const Read& read, ReadTimes times) = 0;
  virtual bool uses_an_app(const std::string& scope) const = 0;
  // Watching has all the requests that it needs, and more.
  virtual bool has_requests_to_spare(const std::string& scope, Time now) const = 0;
};

// Looks after one part of the fleet: says what to read and when, and takes in what was read.
class Watch {
 public:
  Watch(const fleet::Fleet& fleet, std::vector<Endpoint> endpoints) : fleet_(fleet), endpoints_(std::move(endpoints)) {}
  virtual ~Watch() = default;

  virtual bool reads(const Read& read) const {
    return read.caller == Read::for_watching && holds(endpoints_, read.endpoint);
  }

  // Plans every read that is still of use.
  virtual void plan(Agenda& agenda, Time now) = 0;
  // Empty if what it was to read is gone.
  virtual std::optional<Query> query(const Read& read) const = 0;
  // Only these two write facts. `at` is when the read's first request was sent.
  virtual void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) = 0;
  virtual ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) = 0;

 protected:
  const std::string& scope_of(const fleet::Run& run) const { return fleet_.repos.at(run.repo).scope; }

  const fleet::Fleet& fleet_;

 private:
  std::vector<Endpoint> endpoints_;
};

std::unique_ptr<Watch> failure_watch(const fleet::Fleet& fleet, bool reads_logs);
std::unique_ptr<Watch> group_watch(const fleet::Fleet& fleet);
std::unique_ptr<Watch> job_watch(const fleet::Fleet& fleet);
std::unique_ptr<Watch> log_watch(const fleet::Fleet& fleet);
std::unique_ptr<Watch> past_watch(const fleet::Fleet& fleet);
std::unique_ptr<Watch> repo_watch(const fleet::Fleet& fleet, bool asks_for_ids = false);
std::unique_ptr<Watch> run_watch(const fleet::Fleet& fleet);
// With `is_needed`, it reads only while that holds.
using Condition = bool (*)(const fleet::Fleet& fleet, Time now);
std::unique_ptr<Watch> runner_watch(const fleet::Fleet& fleet, Condition is_needed = nullptr);
std::unique_ptr<Watch> trial_watch(const fleet::Fleet& fleet, Activities& activities);
std::unique_ptr<Watch> version_watch(const fleet::Fleet& fleet);

// While webhooks come, they keep the gauges fresh, and only the reads that repair what they miss are left.
inline bool gets_webhooks(const fleet::Fleet& fleet, const std::string& scope, Time now) {
  const fleet::Webhooks& webhooks = fleet.scopes.at(scope).webhooks;
  return !webhooks.have_stopped() && now - webhooks.last < cadence::lively(fleet.policy);
}

inline bool is_lively(const fleet::Fleet& fleet, const fleet::Repo& repo, Time now) {
  return now - repo.last_change < cadence::lively(fleet.policy);
}

inline std::int64_t lively_repos(const fleet::Fleet& fleet, Time now) {
  return std::ranges::count_if(fleet.repos, [&](const auto& each) { return is_lively(fleet, each.second, now); });
}

// `period` after the last success, or at the start if there has been none.
inline Time after(const fleet::Fleet& fleet, const std::optional<Time>& last_success, Duration period) {
  return last_success ? *last_success + period : fleet.started;
}

inline ReadResult skip_if_refused(const fleet::Failure& failure) {
  return failure.is_refusal() ? ReadResult::skipped : ReadResult::failed;
}

}  // namespace runnerwatch::github

#pragma once

#include <memory>
#include <optional>

#include "base/collections.h"
#include "fleet/fleet.h"
#include "github/planner.h"
#include "github/read.h"

namespace runnerwatch::github {

// Where reads are planned.
class Agenda {
 public:
  virtual ~Agenda() = default;

  // The scope decides whose credential and budget it goes by.
  virtual void plan(const std::string& scope, const Read& read, Turn turn) = 0;
  virtual bool uses_an_app(const std::string& scope) const = 0;
};

// Looks after one part of the fleet: says what to read and when, and takes in what was read.
class Watch {
 public:
  Watch(fleet::Fleet& fleet, std::vector<Endpoint> endpoints) : fleet_(fleet), endpoints_(std::move(endpoints)) {}
  virtual ~Watch() = default;

  bool reads(Endpoint endpoint) const { return holds(endpoints_, endpoint); }

  // Plans every read that is still of use.
  virtual void plan(Agenda& agenda, Time now) = 0;
  // Empty if what it was to read is gone.
  virtual std::optional<Query> query(const Read& read) const = 0;
  // `at` is when the read's first request was sent.
  virtual void succeeded(const Read& read, const Listing& listing, Time at) = 0;
  virtual Ending failed(const Read& read, const fleet::Failure& failure, Time at) = 0;

 protected:
  const std::string& scope_of(const fleet::Run& run) const { return fleet_.repos.at(run.repo).scope; }

  fleet::Fleet& fleet_;

 private:
  std::vector<Endpoint> endpoints_;
};

std::unique_ptr<Watch> annotation_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> focus_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> group_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> identity_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> job_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> log_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> probe_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> repo_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> run_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> runner_watch(fleet::Fleet& fleet);
std::unique_ptr<Watch> version_watch(fleet::Fleet& fleet);

// The job that a read's `id` and `item` name, or null.
inline fleet::Job* job_named_by(fleet::Fleet& fleet, const Read& read) {
  fleet::Run* run = find_in(fleet.runs, read.id);
  return run ? find_in(run->jobs, read.item) : nullptr;
}

// The longest that a repository may go unread, if a job is to be found before its `queue_wait` is over.
inline Duration discovery_period(const fleet::Policy& policy) {
  return std::max(policy.interval, policy.shortest(&fleet::Thresholds::queue_wait) - policy.interval);
}

// How long a running job may go unread, if its loss is to be found in time, annotations and all.
inline Duration loss_period(const fleet::Policy& policy, const fleet::Thresholds& thresholds) {
  return thresholds.offline_after + policy.interval;
}

// While webhooks come, they keep the gauges fresh, and only the reads that repair what they miss are left.
inline bool gets_webhooks(const fleet::Fleet& fleet, const std::string& scope, Time now) {
  return now - fleet.scopes.at(scope).last_webhook < 60 * fleet.policy.interval;
}

// `period` after the last success, or at the start if there has been none.
inline Time after(const fleet::Fleet& fleet, const std::optional<Time>& last_success, Duration period) {
  return last_success ? *last_success + period : fleet.started;
}

inline Ending skip_if_refused(const fleet::Failure& failure) {
  return failure.is_refusal() ? Ending::skipped : Ending::failed;
}

}  // namespace runnerwatch::github

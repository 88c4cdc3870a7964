#pragma once

#include "fleet/facts/visibility.h"
#include "github/schedule/channel.h"

namespace runnerwatch::github {

// Keeps the fleet up to date from GitHub's REST API, within each credential's budget. It has no socket and no clock.
class Poller final : Agenda {
 public:
  Poller(const Options& options, const Plan& plan, fleet::Observer& observer, Kept stored);

  // After the fleet's policy has changed.
  void reconfigure(const Options& options);
  // After the fleet has been begun anew.
  void start_over(const Options& options);
  // The fleet has learnt something in another way.
  void plan_soon() { shared_.learnt_since_plan = true; }

  // The requests to send now.
  std::vector<http::Call> advance(Time now);
  // When `advance` will next have something to do, unless a reply comes first.
  Time next_wake(Time now) const;

  // When `advance` will next walk the whole fleet.
  Time replan_at() const;

  // Whether a long runner list has been read since the last call.
  bool take_long_listing() { return std::exchange(shared_.has_long_listing, false); }

  // For a plan that is read once: all has been tried, or the rest would have to wait for the rate limit.
  bool exhausted(Time now) const;
  std::size_t reads_left() const;

  Inquiries& inquiries() { return shared_.inquiries; }
  const fleet::Lateness& lateness() const { return lateness_; }
  std::uint64_t replies() const;
  const RequestCounts& request_counts() const { return shared_.request_counts; }
  // Of the hourly limit, by the credential's name.
  std::map<std::string, std::int64_t> remaining() const;
  void each_budget(const std::function<void(const std::string& credential, const Budget::Memory&)>& visit) const;
  void each_cache(const std::function<void(const Read&, const Cache&)>& visit) const;

 private:
  void plan(const std::string& scope, const Read& read, ReadTimes times) override;
  bool uses_an_app(const std::string& scope) const override;
  bool has_requests_to_spare(const std::string& scope, Time now) const override;
  void replan(Time now);
  void note_lateness(Time now);
  void note_lateness_of(const std::string& scope, Time now);

  SharedState shared_;
  std::map<std::string, std::shared_ptr<Channel>> channels_;  // By the credential's name.
  std::map<std::string, Channel*> by_scope_;
  std::vector<std::string> watched_;
  Time planned_at_ = long_ago;
  fleet::Lateness lateness_;
  Time lateness_noted_at_ = long_ago;
};

}  // namespace runnerwatch::github

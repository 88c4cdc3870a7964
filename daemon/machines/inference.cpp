#include "base/collections.h"
#include "base/text.h"
#include "machines/signals.h"

namespace runnerwatch::machines {
namespace {

using Sign = fleet::HostSign::Kind;
using Found = std::map<HostCause, fleet::HostSign>;  // The weightiest first.

constexpr Duration lag_of_windows_disks = 15min;

// An event's point is up to a step after it.
std::optional<Time> event_in(const Series& series, const fleet::LossWindow& window, const Range& range) {
  const auto point = std::ranges::find_if(series.points, [&](const Series::Point& each) {
    return each.at > window.from && each.at - range.step < window.to;
  });
  return point == series.points.end() ? std::nullopt : std::optional(point->at);
}

// A pod's status lasts, so one that was there before the window is of an earlier event.
std::optional<Time> onset_in(const Series& series, const fleet::LossWindow& window, const Range& range) {
  return series.points.front().at > window.from ? event_in(series, window, range) : std::nullopt;
}

// A state that was over before the runner stopped didn't stop it.
bool held_when_it_stopped(const Series& series, const fleet::LossWindow& window, const Range& range) {
  return std::ranges::any_of(series.points, [&](const Series::Point& each) {
    return each.at + range.step > window.likeliest && each.at - range.step < window.to;
  });
}

// "actions.runner.SCOPE.RUNNER". Past 80 characters on Windows, and 150 on Linux, the runner cuts the scope and then
// its own name, and adds four random digits.
bool names_service_of(std::string_view service, const std::string& runner) {
  constexpr std::size_t shortest_that_was_cut = 65;
  constexpr std::size_t suffix = std::string_view("-1234").size();
  if (service.ends_with(".service")) service.remove_suffix(std::string_view(".service").size());
  if (service.ends_with("." + runner)) return true;
  if (service.size() < shortest_that_was_cut) return false;
  const bool is_full = service.size() == 80 || service.size() > 140;
  if (service[service.size() - suffix] == '-' && parse_number<int>(service.substr(service.size() - suffix + 1)))
    service.remove_suffix(suffix);
  for (std::size_t kept = runner.size(); kept > 0 && (is_full || kept == runner.size()); --kept) {
    if (service.ends_with("." + runner.substr(0, kept))) return true;
  }
  return false;
}

class Machine {
 public:
  Machine(const LostRunner& lost, const Target& target, const Signals& signals, const Range& range)
      : lost_(lost), target_(target), signals_(signals), range_(range) {
    const std::string& own_name = lost.location.machines.at(target);
    const auto names = on("named");
    name_ = names.size() == 1 ? lower((*names.front())["nodename"]) : target.instance;
    if (!own_name.empty()) name_ = own_name;
  }

  std::optional<fleet::HostEvidence> evidence() {
    // Another machine can be given the address of one that is gone.
    if (!lost_.location.machines.at(target_).empty() && !on("renamed").empty()) return std::nullopt;
    add_silence();
    add_events();
    add_states();
    add_reports();
    if (found_.empty()) return std::nullopt;
    const bool is_named_alike =
        name_.substr(0, name_.find('.')) == lower(lost_.runner).substr(0, lost_.runner.find('.'));
    return fleet::HostEvidence{lost_.window, found_.begin()->first, found_.begin()->second,
                               is_named_alike ? "" : name_};
  }

 private:
  std::vector<const Series*> on(std::string_view signal) const { return signals_.on(signal, target_); }

  // At the first step from then on, or at the last.
  double count_in(const std::string& job, std::string_view signal, Time then) const {
    then = std::min(then, range_.end);
    for (const Series* counts : signals_.on(signal, job)) {
      const auto point = std::ranges::lower_bound(counts->points, then, {}, &Series::Point::at);
      if (point != counts->points.end() && point->at < then + range_.step) return point->value;
    }
    return 0;
  }

  bool is_at_the_end(const Series* series) const { return series->points.back().at + range_.step / 2 > range_.end; }

  // It answered, then fell silent in the window for good, while Prometheus could still reach other machines.
  void add_silence() {
    const auto alive = on("alive");
    if (alive.empty() || is_at_the_end(alive.front())) return;
    const Time last_answer = alive.front()->points.back().at;
    if (last_answer + range_.step < lost_.window.from || last_answer > lost_.window.to) return;
    const auto silent = on("silent");
    const bool is_scraped = !silent.empty() && is_at_the_end(silent.front());
    const Time all_scraped = std::max(last_answer + range_.step, lost_.window.to);
    const double others = count_in(target_.job, "others_alive", all_scraped);
    if (count_in("", "reaches_nothing", all_scraped) > 0) return;
    if (count_in(target_.job, "others_silent", all_scraped) > others || (!is_scraped && others == 0)) return;
    found_[HostCause::host_down] = {.kind = is_scraped ? Sign::silent : Sign::no_longer_scraped,
                                    .machine = name_,
                                    .at = last_answer,
                                    .no_other_answers = others <= 0};
  }

  void add_events() {
    for (const Series* kills : on("killed")) {
      if (const auto at = event_in(*kills, lost_.window, range_))
        found_[HostCause::out_of_memory] = {.kind = Sign::process_killed, .machine = name_, .at = *at};
    }
    for (const Series* boots : on("booted")) {
      const Series::Point& latest = boots->points.back();
      const Time first_seen = std::ranges::find(boots->points, latest.value, &Series::Point::value)->at;
      const Time booted{std::chrono::seconds(static_cast<std::int64_t>(std::clamp(latest.value, 0.0, 1e11)))};
      if (first_seen > lost_.window.from &&
          (std::min(booted, first_seen) <= lost_.window.to || was_away_until(first_seen)))
        found_[HostCause::rebooted] = {.kind = Sign::booted, .machine = name_, .at = booted};
    }
  }

  // A machine that was up after its runner stopped was restarted because of that, and not the other way round.
  bool was_away_until(Time back) const {
    const auto alive = on("alive");
    return !alive.empty() && std::ranges::none_of(alive.front()->points, [&](const Series::Point& each) {
      return each.at > lost_.window.to && each.at + range_.step < back;
    });
  }

  void add_states() {
    const auto holds_then = [&](const Series* series) { return held_when_it_stopped(*series, lost_.window, range_); };
    for (const Series* skew : on("skewed")) {
      const Duration by = std::chrono::seconds(static_cast<std::int64_t>(std::min(skew->points.back().value, 1e10)));
      if (holds_then(skew)) found_[HostCause::clock_skew] = {.kind = Sign::clock_is_off, .machine = name_, .skew = by};
    }
    for (const Series* disk : on("full")) {
      const std::string place = (*disk)["mountpoint"] + (*disk)["volume"];
      // Another disk may have been full all along, and be of no concern to the runner.
      const bool matters =
          holds(std::array{"/", "/home", "/opt", "/var", "/var/lib/docker", "/tmp", "C:", "D:"}, place) ||
          contains(place, "runner") || contains(place, "_work") || place.ends_with("work") ||
          disk->points.front().at > lost_.window.from;
      fleet::LossWindow window = lost_.window;
      if (!(*disk)["volume"].empty()) window.to += lag_of_windows_disks;
      if (matters && held_when_it_stopped(*disk, window, range_))
        found_[HostCause::disk_full] = {Sign::disk_is_full, name_, place};
    }
    for (const Series* unit : on("stopped")) {
      // It may be left over from when the runner was registered elsewhere.
      const bool another_serves = std::ranges::any_of(on("serving"), [&](const Series* other) {
        return (*other)["name"] != (*unit)["name"] && is_its_service(*other) && is_at_the_end(other);
      });
      if (holds_then(unit) && is_its_service(*unit) && !another_serves)
        found_[HostCause::service_stopped] = {Sign::service_is_stopped, name_, (*unit)["name"]};
    }
  }

  bool is_its_service(const Series& unit) const { return names_service_of(lower(unit["name"]), lower(lost_.runner)); }

  // It takes minutes to tell a hang, so a report counts for as long as the range goes on. The latest is the truest.
  void add_reports() {
    const Series* latest = nullptr;
    for (const Series* report : on("reported")) {
      const Time last = report->points.back().at;
      if (!equal_ignoring_case((*report)["runner"], lost_.runner) || last + range_.step <= lost_.window.likeliest)
        continue;
      // After a kill or a reboot, what it goes on to report is their aftermath.
      const bool had_an_event = found_.contains(HostCause::out_of_memory) || found_.contains(HostCause::rebooted);
      if (had_an_event && report->points.front().at > lost_.window.to) continue;
      if (!latest || last > latest->points.back().at) latest = report;
    }
    const auto cause = latest ? enum_named<HostCause>((*latest)["cause"]) : std::nullopt;
    if (cause && cause != HostCause::host_down && cause != HostCause::evicted)
      found_.try_emplace(*cause, fleet::HostSign{Sign::reported, name_});
  }

  const LostRunner& lost_;
  const Target& target_;
  const Signals& signals_;
  const Range& range_;
  std::string name_;
  Found found_;
};

// A name can pass from pod to pod. Its own was the last to have it before it stopped, or failing that the first.
const Series* own_pod(const std::vector<const Series*>& pods, const fleet::LossWindow& window, const Range& range) {
  const auto own = std::ranges::max_element(pods, {}, [&](const Series* pod) {
    const Time began = pod->points.front().at;
    const bool was_there = began - range.step < window.likeliest;
    return std::tuple(
        !(*pod)["node"].empty(), was_there,
        was_there ? std::min(pod->points.back().at, window.likeliest) - range.start : range.start - began);
  });
  return own == pods.end() ? nullptr : *own;
}

std::optional<fleet::HostEvidence> evidence_on_pod(const LostRunner& lost, const Signals& signals, const Range& range) {
  const auto pods = signals.on("pod_exists", lost.host_name);
  const Series* pod = own_pod(pods, lost.window, range);
  const auto is_a_namesake = [&](const Series* series) { return pod && (*series)["namespace"] != (*pod)["namespace"]; };
  if (std::ranges::any_of(pods, is_a_namesake)) return std::nullopt;
  const std::set<std::string>& nodes = lost.location.nodes;
  std::string node = nodes.size() == 1 ? *nodes.begin() : "";
  if (pod && nodes.size() > 1) node = (*pod)["node"];
  // What befell its node after the pod was gone is no cause.
  fleet::LossWindow while_there = lost.window;
  if (pod) {
    while_there.to = std::min(while_there.to, pod->points.back().at);
    while_there.likeliest = std::min(while_there.likeliest, while_there.to);
  }
  const auto node_has = [&](std::string_view signal) {
    return std::ranges::any_of(signals.on(signal, node),
                               [&](const Series* series) { return held_when_it_stopped(*series, while_there, range); });
  };
  Found found;
  if (node_has("node_lost")) found[HostCause::host_down] = {Sign::node_is_lost, node};
  if (node_has("node_full")) found[HostCause::disk_full] = {Sign::node_is_full, node};
  for (const Series* eviction : signals.on("evicted", lost.host_name)) {
    const auto at = onset_in(*eviction, lost.window, range);
    if (!at || is_a_namesake(eviction)) continue;
    found[HostCause::evicted] = {.kind = Sign::pod_evicted,
                                 .machine = node,
                                 .subject = (*eviction)["reason"],
                                 .at = *at,
                                 .node_was_full = node_has("node_full")};
  }
  for (const Series* kill : signals.on("pod_killed", lost.host_name)) {
    const auto at = onset_in(*kill, lost.window, range);
    if (!at || is_a_namesake(kill)) continue;
    found[HostCause::out_of_memory] = {Sign::container_killed, node, (*kill)["container"], *at};
  }
  if (found.empty()) return std::nullopt;
  return fleet::HostEvidence{lost.window, found.begin()->first, found.begin()->second, node};
}

}  // namespace

std::optional<fleet::HostEvidence> infer(const LostRunner& lost, const Signals& signals, const Range& range) {
  // Any namespace can have a pod that is called like a machine.
  if (lost.location.machines.empty()) return evidence_on_pod(lost, signals, range);
  std::optional<fleet::HostEvidence> evidence;
  // One machine may be scraped twice. Two that answer to one name must show the same, or it is unknown which it was.
  for (const auto& [target, _] : lost.location.machines) {
    auto here = Machine(lost, target, signals, range).evidence();
    if (!here || (evidence && evidence->cause != here->cause)) return std::nullopt;
    evidence = std::move(here);
  }
  return evidence;
}

}  // namespace runnerwatch::machines

#include "host/diagnosis.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::host {
namespace {

// How a runner is. A healthy one has no cause.
struct Condition {
  std::optional<HostCause> cause;
  std::string detail;
};

// A poll is answered within about 50 s, and times out at 100.
constexpr Duration longest_healthy_silence = 2min;
constexpr Duration longest_healthy_pause = 5min;
constexpr std::uint64_t bytes_of_a_full_disk = 8U << 20;

Condition condition_of(const ListenerLog::Fault& fault) {
  const std::string when = readable_time(fault.at);
  switch (fault.cause) {
    case HostCause::clock_skew:
      if (!fault.clock_lead)
        return {fault.cause, fmt::format("At {} GitHub refused its token for this machine's clock.", when)};
      return {fault.cause,
              fmt::format("At {} this machine's clock was {} {} GitHub's, so its token was refused.", when,
                          describe(std::chrono::round<std::chrono::minutes>(std::chrono::abs(*fault.clock_lead))),
                          *fault.clock_lead > 0s ? "ahead of" : "behind")};
    case HostCause::version_refused:
      return {fault.cause, fmt::format("At {} GitHub refused its version as too old.", when)};
    case HostCause::session_conflict:
      return {fault.cause, fmt::format("At {} GitHub said that this runner already has a session.", when)};
    case HostCause::registration_deleted:
      return {fault.cause, fmt::format("At {} GitHub no longer knew its registration.", when)};
    default:
      return {fault.cause,
              fmt::format("It couldn't reach GitHub at {}{}{}.", when, fault.reason.empty() ? "" : ": ", fault.reason)};
  }
}

std::optional<Condition> full_disk(const Observation& seen) {
  for (const Disk& disk : seen.disks) {
    const bool has_no_inodes = disk.inodes > 0 && disk.free_inodes == 0;
    if (has_no_inodes || disk.free_bytes < std::min(bytes_of_a_full_disk, disk.bytes / 100))
      return Condition{HostCause::disk_full,
                       fmt::format("The disk with {} has no {} left.", disk.holds, has_no_inodes ? "inodes" : "space")};
  }
  return std::nullopt;
}

// A connection that it made after its last error shows that it is through, unless its fault is that none is answered.
bool has_recovered(const Observation& seen) {
  const ListenerLog::Fault& fault = *seen.log->fault;
  if (seen.log->is_starting) return false;
  const Duration age = seen.now - fault.at;
  // An entry from the future was written before the clock was set right.
  if (std::chrono::abs(age) > errors_recur_within) return true;
  // A reply that begins shows nothing, where replies stop halfway.
  if (fault.is_of_legacy_listener && fault.reason == requests_time_out) return false;
  if (!seen.traffic || seen.traffic->connections == 0 || age < 5s) return false;
  const bool was_refused = fault.reason == connection_refused;
  return (was_refused ? seen.traffic->silent_for : seen.traffic->unanswered_for) < age - 2s;
}

std::optional<Condition> hang_in(const Observation& seen) {
  const bool has_connections = seen.traffic && seen.traffic->connections > 0;
  if (has_connections && seen.traffic->silent_for <= longest_healthy_silence) return std::nullopt;
  if (has_connections) {
    return Condition{HostCause::listener_hung,
                     fmt::format("Its connection to GitHub has been silent for {}, and it doesn't time out.",
                                 describe(seen.traffic->silent_for))};
  }
  if (!seen.log) return std::nullopt;
  if (seen.log->offered_a_job_at < seen.now - longest_healthy_silence &&
      seen.log->last_entry < seen.now - longest_healthy_silence) {
    return Condition{HostCause::listener_hung, fmt::format("It was offered a job at {}, and never started it.",
                                                           readable_time(seen.log->offered_a_job_at))};
  }
  if (!seen.traffic || std::min(seen.now - seen.log->last_entry, seen.listener->age) < longest_healthy_pause)
    return std::nullopt;
  return Condition{HostCause::listener_hung, "Its listener has no connection to GitHub, and logs no attempt at one."};
}

Condition condition_with_a_listener(const Observation& seen) {
  if (seen.listener->is_suspended)
    return {HostCause::listener_hung, "Its listener is suspended, as by SIGSTOP or Ctrl-Z."};
  if (const auto full = full_disk(seen)) return *full;
  if (seen.log && seen.log->fault && !has_recovered(seen)) return condition_of(*seen.log->fault);
  if (const auto hang = hang_in(seen)) return *hang;
  return {{}, seen.log && seen.log->is_starting ? "Its listener is starting." : "Its listener is running."};
}

// An error that it outlived, or was stopped in, isn't what ended it.
bool was_ended_by_its_fault(const Observation& seen) {
  if (!seen.log || !seen.log->fault || seen.log->was_told_to_stop) return false;
  const ListenerLog& log = *seen.log;
  if (log.fault->cause == HostCause::registration_deleted && seen.was_registered_since) return false;
  if (log.has_exited) return log.last_entry - log.fault->at <= errors_recur_within;
  if (log.fault->cause == HostCause::version_refused || log.fault->cause == HostCause::registration_deleted)
    return true;
  return log.last_entry > seen.booted && (log.is_starting || seen.now - log.fault->at <= errors_recur_within);
}

Condition condition_without_a_listener(const Observation& seen) {
  if (was_ended_by_its_fault(seen) && !seen.newest_log_is_empty)
    return {seen.log->fault->cause, condition_of(*seen.log->fault).detail + " No listener is running now."};
  if (seen.unit.result == "oom-kill")
    return {HostCause::out_of_memory,
            "systemd stopped it after the kernel killed one of its processes for lack of memory."};
  if (const auto full = full_disk(seen)) return *full;
  if (seen.newest_log_is_empty)
    return {HostCause::disk_full, "At its last start it couldn't write its log, as on a full disk. There is room now."};
  if (!seen.installation.is_registered) return {{}, "It isn't registered, as after an ephemeral runner's one job."};
  if (!seen.log) return {HostCause::service_stopped, "No listener is running, and no log of one could be read."};
  if (seen.was_registered_since)
    return {HostCause::service_stopped, "It has been registered anew, and not yet started."};
  const ListenerLog& log = *seen.log;
  if (log.exited_to_update && seen.now - log.last_entry < longest_healthy_silence)
    return {{}, "It is restarting for an update."};
  const bool had_stopped_before = (log.was_told_to_stop || log.has_exited) && log.last_entry < seen.booted - 1h;
  if (seen.booted > log.last_entry && !had_stopped_before) {
    return {HostCause::rebooted,
            fmt::format("The machine started at {}, and the runner didn't start with it.", readable_time(seen.booted))};
  }
  const std::string when = readable_time(log.last_entry);
  if (log.was_told_to_stop) return {HostCause::service_stopped, fmt::format("It was told to stop at {}.", when)};
  if (log.has_exited)
    return {HostCause::service_stopped, fmt::format("Its listener exited at {}, and none is running now.", when)};
  return {HostCause::service_stopped,
          fmt::format("No listener is running. Its log just ends, at {}, as after SIGKILL.", when)};
}

// A runner that finds its registration deleted removes .runner. Its unit is actions.runner.SCOPE.NAME.service.
std::string name_of_runner(const Observation& seen) {
  if (!seen.installation.name.empty()) return seen.installation.name;
  const std::vector<std::string> parts = split(seen.installation.unit, '.');
  if (parts.size() > 4) return join({parts.begin() + 3, parts.end() - 1}, ".");
  return seen.directory.substr(seen.directory.rfind('/') + 1);
}

}  // namespace

Diagnosis diagnose(const Observation& seen) {
  Condition condition = seen.listener ? condition_with_a_listener(seen) : condition_without_a_listener(seen);
  return {.name = name_of_runner(seen),
          .directory = seen.directory,
          .version = seen.log && !seen.log->version.empty() ? seen.log->version : seen.installation.version,
          .cause = condition.cause,
          .detail = std::move(condition.detail),
          .advice = condition.cause ? advice_on(*condition.cause, seen) : "",
          .warnings = warnings_on(seen, condition.cause)};
}

}  // namespace runnerwatch::host

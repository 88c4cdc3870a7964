#include <fmt/format.h>

#include "base/text.h"
#include "host/diagnosis.h"

namespace runnerwatch::host {
namespace {

constexpr double gibibyte = 1U << 30;

std::string in_its_directory(const Observation& seen, std::string_view command) {
  return fmt::format("cd {} && {}", shell_quoted(seen.directory), command);
}

std::string restart(const Observation& seen) {
  if (seen.is_in_a_container) return "restart its container";
  const std::string& unit = seen.installation.unit;
  if (!unit.empty()) return "sudo systemctl restart " + unit;
  return (seen.listener ? fmt::format("kill -9 {}; ", seen.listener->pid) : "") + in_its_directory(seen, "./run.sh");
}

std::string outlive_a_kill(const Observation& seen) {
  return fmt::format("sudo systemctl edit {}, and add OOMPolicy=continue under [Service]", seen.installation.unit);
}

// A tenth of a large disk is still plenty.
std::optional<Warning> warning_about(const Disk& disk) {
  if (disk.inodes > 0 && disk.free_inodes < disk.inodes / 20)
    return Warning{"disk_nearly_full",
                   fmt::format("The disk with {} is nearly out of inodes: {} are free.", disk.holds, disk.free_inodes)};
  const double free = static_cast<double>(disk.free_bytes) / gibibyte;
  if (disk.free_bytes >= disk.bytes / 10 || free >= 20) return std::nullopt;
  return Warning{"disk_nearly_full", fmt::format("The disk with {} is nearly full: {:.1f} of {:.1f} GiB are free.",
                                                 disk.holds, free, static_cast<double>(disk.bytes) / gibibyte)};
}

}  // namespace

std::string advice_on(HostCause cause, const Observation& seen) {
  const std::string& unit = seen.installation.unit;
  switch (cause) {
    case HostCause::registration_deleted:
      return "Register it again, with a new token from GitHub's page of runners: " +
             in_its_directory(seen, "./config.sh remove --local && ./config.sh --url URL --token TOKEN");
    case HostCause::version_refused:
      return "Unpack the latest release from https://github.com/actions/runner/releases over its directory. Then: " +
             restart(seen);
    case HostCause::session_conflict:
      return "Look for a second listener with this registration, here (pgrep -c Runner.Listener) or on a clone of this "
             "machine, and stop it. If there is none, the old session ends within minutes. Then: " +
             restart(seen);
    case HostCause::clock_skew:
      return "Set the clock, and keep the registration: sudo timedatectl set-ntp true. Then: " + restart(seen);
    case HostCause::cannot_connect:
      return "Check the network, DNS, any proxy and GitHub's status. The runner can test them: " +
             in_its_directory(seen, "./config.sh --check --url URL --pat TOKEN");
    case HostCause::listener_hung:
      return seen.listener->is_suspended ? fmt::format("Let it go on: kill -CONT {}", seen.listener->pid)
                                         : "Restart it: " + restart(seen);
    case HostCause::out_of_memory:
      return fmt::format("Let it outlive such a kill: {}. Then: {}", outlive_a_kill(seen), restart(seen));
    case HostCause::disk_full:
      return fmt::format("Find what fills the disk: sudo du -xhd2 {} /var/lib /tmp | sort -h. Then: {}",
                         shell_quoted(seen.directory), restart(seen));
    case HostCause::rebooted:
      return "Start it, now and at each boot: " +
             (unit.empty() ? in_its_directory(seen, "sudo ./svc.sh install && sudo ./svc.sh start")
                           : "sudo systemctl enable --now " + unit);
    default: return "Unless it was stopped on purpose, start it: " + restart(seen);
  }
}

std::vector<Warning> warnings_on(const Observation& seen, std::optional<HostCause> cause) {
  std::vector<Warning> warnings;
  for (const Disk& disk : seen.disks) {
    if (auto warning = warning_about(disk); warning && cause != HostCause::disk_full)
      warnings.push_back(std::move(*warning));
  }
  // An ephemeral runner is updated with its image.
  if (seen.installation.updates_are_off && !seen.installation.is_ephemeral) {
    warnings.push_back({"updates_off",
                        "Its updates are turned off, and GitHub will refuse its version in time. Update it "
                        "by hand, or register it without --disableupdate."});
  }
  const bool stops_for_good = seen.unit.oom_policy != "continue" && !seen.unit.oom_policy.empty() &&
                              (seen.unit.restart == "no" || seen.unit.restart == "on-success");
  if (stops_for_good && cause != HostCause::out_of_memory) {
    warnings.push_back(
        {"oom_stops_runner", fmt::format("One job's out-of-memory kill would stop it for good. To prevent that: {}.",
                                         outlive_a_kill(seen))});
  }
  if (seen.has_unread_log) {
    warnings.push_back({"log_unread",
                        "A newer log was passed over, so this may be out of date: it is a link, has a second name, or "
                        "ends in no entry."});
  }
  if (seen.listener && !seen.traffic) {
    warnings.push_back({"hang_unchecked",
                        "Its connections can't be seen from here, so a hang could be missed. Run this as root or as "
                        "its user, and in its container if it has one."});
  }
  return warnings;
}

}  // namespace runnerwatch::host

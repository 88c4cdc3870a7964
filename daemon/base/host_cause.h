#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace runnerwatch {

// Why a runner stopped, as its machine shows it. The daemon and runnerwatch-host both speak of these.
enum class HostCause {
  host_down,
  evicted,
  registration_deleted,
  version_refused,
  session_conflict,
  clock_skew,
  listener_hung,
  cannot_connect,
  rebooted,
  out_of_memory,
  disk_full,
  service_stopped
};

// In that order, which is that of their weight where several show.
inline constexpr auto host_cause_names = std::to_array<std::string_view>(
    {"host_down", "evicted", "registration_deleted", "version_refused", "session_conflict", "clock_skew",
     "listener_hung", "cannot_connect", "rebooted", "out_of_memory", "disk_full", "service_stopped"});

inline std::string_view name_of(HostCause cause) { return host_cause_names.at(static_cast<std::size_t>(cause)); }

inline std::optional<HostCause> host_cause_named(std::string_view name) {
  for (std::size_t n = 0; n < host_cause_names.size(); ++n) {
    if (host_cause_names.at(n) == name) return static_cast<HostCause>(n);
  }
  return std::nullopt;
}

}  // namespace runnerwatch

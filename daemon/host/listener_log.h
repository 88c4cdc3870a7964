#pragma once

#include "base/host_cause.h"
#include "base/time.h"

namespace runnerwatch::host {

// What a listener's log shows. None of its text is kept, but for the version's number.
struct ListenerLog {
  struct Fault {
    HostCause cause = HostCause::cannot_connect;
    Time at;                             // When it last showed.
    std::string_view reason;             // In our own words, where it is known.
    std::optional<Duration> clock_lead;  // This machine's, over GitHub's.
    bool is_of_legacy_listener = false;
  };

  std::string version;
  bool is_starting = false;    // It has yet to get a session.
  std::optional<Fault> fault;  // Unless a recovery was logged.
  Time last_entry = long_ago;
  Time offered_a_job_at = never;  // Until it starts that job.

  bool was_told_to_stop = false;
  bool has_exited = false;
  bool exited_to_update = false;
};

inline constexpr std::string_view connection_refused = "the connection is refused";
inline constexpr std::string_view requests_time_out = "its requests time out";

// After an error while it listens, a broker listener logs no recovery. A fault that lasts shows again within this.
inline constexpr Duration errors_recur_within = 3min;

// Whether the start of a file is that of config.sh, --version or anything else but a listener.
bool is_of_another_command(std::string_view head);
// Whether the log is that of a config.sh that registered the runner.
bool shows_a_registration(std::string_view text);

// `text` may begin in the middle of a line.
ListenerLog read_listener_log(std::string_view text);

}  // namespace runnerwatch::host

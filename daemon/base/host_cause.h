#pragma once

#include "base/enums.h"

namespace runnerwatch {

// Why a runner stopped, as its machine shows it. The daemon and runnerwatch-host both speak of these.
// In order of their weight, where several show.
BOOST_DEFINE_ENUM_CLASS(HostCause, host_down, evicted, registration_deleted, version_refused, session_conflict,
                        clock_skew, listener_hung, cannot_connect, rebooted, out_of_memory, disk_full, service_stopped)

}  // namespace runnerwatch

#include "app/process_metrics.h"

#include <ctime>
#include <filesystem>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

#include "metrics/families.h"

namespace runnerwatch::app {

std::vector<prometheus::MetricFamily> process_metrics(Time started) {
  metrics::Families families("process_");
  families.counter("cpu_seconds_total", "Processor time used, in user and system mode.")
      .add({}, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  families.gauge("start_time_seconds", "When the process started.").add({}, unix_seconds(started));

  double virtual_pages = 0;
  double resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages) {
    const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
    families.gauge("virtual_memory_bytes", "Size of the address space.").add({}, virtual_pages * page);
    families.gauge("resident_memory_bytes", "Memory held in RAM.").add({}, resident_pages * page);
  }
  std::error_code error;
  if (const std::filesystem::directory_iterator descriptors("/proc/self/fd", error); !error) {
    // Less the one that reads the directory.
    families.gauge("open_fds", "Open file descriptors.")
        .add({}, static_cast<double>(std::distance(descriptors, {}) - 1));
  }
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    families.gauge("max_fds", "The limit on open file descriptors.").add({}, static_cast<double>(limit.rlim_cur));
  }
  return families.release();
}

}  // namespace runnerwatch::app

#include "host/processes.h"

#include <ctime>
#include <filesystem>
#include <fstream>

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "host/directory.h"

namespace runnerwatch::host {
namespace {

namespace fs = std::filesystem;

// The rest of a command line can hold the runner's key.
std::string first_field(const fs::path& file, char separator) {
  std::string field;
  std::ifstream stream(file);
  std::getline(stream, field, separator);
  return field;
}

// Its executable is known only to its user, and has another name once an update has replaced it.
std::optional<fs::path> home_of(const fs::path& process) {
  std::error_code ignored;
  for (const fs::path& program :
       {fs::read_symlink(process / "exe", ignored), fs::path(first_field(process / "cmdline", '\0'))}) {
    if (program.filename() != "Runner.Listener") continue;
    if (!program.is_absolute()) return (process / "cwd" / program).parent_path().parent_path();
    // In a container it has a file system of its own, which only its user and root may enter.
    const fs::path root = fs::exists(process / "root", ignored) ? process / "root" : "/";
    return (root / program.relative_path()).parent_path().parent_path();
  }
  return std::nullopt;
}

Duration uptime() {
  timespec since_boot{};
  clock_gettime(CLOCK_BOOTTIME, &since_boot);
  return std::chrono::seconds(since_boot.tv_sec);
}

}  // namespace

std::vector<Listener> find_listeners() {
  std::error_code error;
  if (!fs::exists("/proc/1/stat", error)) throw Unreadable("/proc hides other users' processes; run this as root");
  std::vector<Listener> listeners;
  for (const fs::directory_entry& process : fs::directory_iterator("/proc", error)) {
    const auto pid = parse_number<int>(process.path().filename().string());
    const auto home = pid ? home_of(process) : std::nullopt;
    if (!home) continue;
    // After the name in brackets come the state, and 19 fields on, the start.
    const std::string status = first_field(process.path() / "stat", '\0');
    const auto fields = split(trim(std::string_view(status).substr(status.rfind(')') + 1)), ' ');
    if (fields.size() < 20 || fields[0] == "Z") continue;
    const std::chrono::seconds started(parse_number<std::int64_t>(fields[19]).value_or(0) / sysconf(_SC_CLK_TCK));
    listeners.push_back({*pid, *home, fields[0] == "T", uptime() - started});
  }
  return listeners;
}

std::optional<Handles> handles_of(const Listener& listener) {
  const fs::path process = fs::path("/proc") / std::to_string(listener.pid);
  std::error_code error;
  const fs::path network = fs::read_symlink(process / "ns/net", error);
  if (error || network != fs::read_symlink("/proc/self/ns/net", error)) return std::nullopt;
  Handles handles;
  for (fs::directory_iterator each(process / "fd", error), end; !error && each != end; each.increment(error)) {
    struct stat status{};
    if (stat(each->path().c_str(), &status) == 0)
      (S_ISSOCK(status.st_mode) ? handles.sockets : handles.files).insert(status.st_ino);
  }
  return error ? std::nullopt : std::optional(handles);
}

Time boot_time() { return wall_clock() - uptime(); }

}  // namespace runnerwatch::host

#include "host/observation.h"

#include <algorithm>
#include <filesystem>
#include <thread>

#include <sys/statvfs.h>

namespace runnerwatch::host {
namespace {

// One failure can fill 90 KB.
constexpr std::int64_t bytes_at_the_end = 1 << 20;
constexpr std::size_t bytes_at_the_start = std::size_t{32} << 10;
constexpr std::size_t most_logs_tried = 200;

// A wrong clock misorders their names, and can leave one dated in the future.
void read_newest_log(Observation& seen, const Directory& logs, const std::set<std::uint64_t>& held_open) {
  std::vector<Directory::File> files = logs.files("Runner_*.log");
  std::ranges::sort(files, std::greater{}, [&](const Directory::File& file) {
    return std::tuple(held_open.contains(file.inode), file.changed < seen.now + 1min, file.changed,
                      std::string_view(file.name));
  });
  files.resize(std::min(files.size(), most_logs_tried));
  const auto first_plain = std::ranges::find(files, true, &Directory::File::is_plain);
  seen.newest_log_is_empty = first_plain != files.end() && first_plain->size == 0;
  for (const Directory::File& file : files) {
    if (!file.is_plain) {
      seen.has_unread_log = true;
      // An older one would speak of another listener.
      if (held_open.contains(file.inode)) return;
      continue;
    }
    if (file.size == 0 && seen.listener) return;
    const std::string head = file.size == 0 ? "" : logs.read(file.name, bytes_at_the_start).value_or("");
    if (head.empty()) continue;
    const std::string end =
        logs.read(file.name, bytes_at_the_end, std::max<std::int64_t>(file.size - bytes_at_the_end, 0)).value_or("");
    if (is_of_another_command(head)) {
      seen.was_registered_since =
          seen.was_registered_since || (seen.installation.is_registered && shows_a_registration(end));
      continue;
    }
    ListenerLog log = read_listener_log(end);
    if (log.version.empty()) log.version = read_listener_log(head).version;
    seen.has_unread_log = seen.has_unread_log || log.last_entry == long_ago;
    if (log.last_entry == long_ago) continue;
    seen.log = std::move(log);
    return;
  }
}

void measure_disk(Observation& seen, std::string_view holds, const std::filesystem::path& path) {
  struct statvfs space{};
  if (statvfs(path.c_str(), &space) != 0 || space.f_blocks == 0) return;
  const Disk disk{holds, space.f_blocks * space.f_frsize, space.f_bavail * space.f_frsize, space.f_files,
                  space.f_favail};
  const bool is_known = !seen.disks.empty() && seen.disks[0].bytes == disk.bytes && seen.disks[0].inodes == disk.inodes;
  if (!is_known) seen.disks.push_back(disk);
}

// Between two polls it may have no connection for a moment.
std::optional<Handles> look_at_connections(Observation& seen) {
  std::optional<Handles> handles;
  for (int look = 0; seen.listener && look < 3; ++look) {
    if (look > 0) std::this_thread::sleep_for(100ms);
    handles = handles_of(*seen.listener);
    seen.traffic = handles ? traffic_on(handles->sockets) : std::nullopt;
    if (!seen.traffic || seen.traffic->connections > 0) break;
  }
  return handles;
}

}  // namespace

Observation observe(const std::string& directory, const std::string& unit, const std::vector<Listener>& listeners) {
  const Directory home(directory);
  // Resolving /proc/PID/root would lead out of that process's container.
  const std::filesystem::path given = (std::filesystem::absolute(directory) / "").lexically_normal().parent_path();
  const std::filesystem::path path =
      given.string().starts_with("/proc/") ? given : std::filesystem::canonical(directory);
  const auto logs = home.child("_diag");
  Observation seen{
      .directory = path, .now = wall_clock(), .booted = boot_time(), .installation = read_installation(home)};
  if (!unit.empty()) seen.installation.unit = unit;
  // A younger one is config.sh, or a second that will be refused.
  for (const Listener& listener : listeners) {
    // A container may share only its logs with the machine.
    const bool is_its_own = home.is_at(listener.home) || (logs && logs->is_at(listener.home + "/_diag"));
    if (is_its_own && (!seen.listener || listener.age > seen.listener->age)) seen.listener = listener;
  }
  seen.is_in_a_container = given.string().starts_with("/proc/") || (seen.listener && !home.is_at(seen.listener->home));
  const std::optional<Handles> handles = look_at_connections(seen);
  if (!logs && !seen.installation.is_registered)
    throw Unreadable(directory + " has neither .runner nor _diag; give the directory that holds config.sh");
  if (logs) read_newest_log(seen, *logs, handles ? handles->files : std::set<std::uint64_t>());
  seen.unit = state_of_unit(seen.installation.unit);
  measure_disk(seen, "its logs", logs ? path / "_diag" : path);
  measure_disk(seen, "its work folder", path / seen.installation.work_folder);
  return seen;
}

}  // namespace runnerwatch::host

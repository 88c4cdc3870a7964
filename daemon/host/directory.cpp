#include "host/directory.h"

#include <array>
#include <climits>
#include <cstring>
#include <memory>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

namespace runnerwatch::host {
namespace {

constexpr std::size_t most_entries = 200'000;

// A second name for it could be that of the runner's key.
bool is_plain(const struct stat& status) { return S_ISREG(status.st_mode) && status.st_nlink == 1; }

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Directory::Directory(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)), path_(path) {
  if (descriptor_.number() < 0) throw Unreadable(fmt::format("can't open {}: {}", path, std::strerror(errno)));
}

void Directory::fail(const std::string& name, std::string_view why) const {
  throw Unreadable(fmt::format("can't read {}/{}: {}", path_, name, why));
}

std::optional<Directory> Directory::child(const std::string& name) const {
  Descriptor opened(openat(descriptor_.number(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (opened.number() >= 0) return Directory(std::move(opened), path_ + "/" + name);
  if (errno == ENOENT) return std::nullopt;
  fail(name, errno == ENOTDIR ? "it is no directory, and links aren't followed" : std::strerror(errno));
}

std::optional<std::string> Directory::read(const std::string& name, std::size_t most_bytes, std::int64_t offset) const {
  constexpr std::string_view not_plain = "it is a link or a pipe, has a second name, or is otherwise no plain file";
  struct stat status{};
  // Merely opening a device can act on it. It is checked again once open, since it may have been swapped.
  if (fstatat(descriptor_.number(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT) return std::nullopt;
    fail(name, std::strerror(errno));
  }
  if (!is_plain(status)) fail(name, not_plain);
  const Descriptor file(
      openat(descriptor_.number(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (file.number() < 0 || fstat(file.number(), &status) != 0) fail(name, std::strerror(errno));
  if (!is_plain(status)) fail(name, not_plain);
  std::string bytes(most_bytes, '\0');
  const ssize_t length = pread(file.number(), bytes.data(), bytes.size(), offset);
  if (length < 0) fail(name, std::strerror(errno));
  bytes.resize(length);
  return bytes;
}

std::optional<std::string> Directory::target_of_link(const std::string& name) const {
  std::array<char, PATH_MAX> target{};
  const ssize_t length = readlinkat(descriptor_.number(), name.c_str(), target.data(), target.size());
  return length < 0 ? std::nullopt : std::optional(std::string(target.data(), length));
}

std::vector<Directory::File> Directory::files(const std::string& glob) const {
  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const int own = openat(descriptor_.number(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, decltype(close_listing)> listing(own < 0 ? nullptr : fdopendir(own), close_listing);
  if (!listing) fail("", std::strerror(errno));
  std::vector<File> found;
  std::size_t entries = 0;
  while (const dirent* entry = readdir(listing.get())) {
    if (++entries > most_entries) fail("", fmt::format("it has more than {} entries", most_entries));
    struct stat status{};
    if (fnmatch(glob.c_str(), entry->d_name, 0) != 0) continue;
    if (fstatat(own, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    const auto changed = std::chrono::seconds(status.st_mtim.tv_sec) + std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    found.push_back({entry->d_name, status.st_ino, status.st_size, decltype(File::changed)(changed), is_plain(status)});
  }
  return found;
}

bool Directory::is_at(const std::string& path) const {
  struct stat own{};
  struct stat other{};
  return fstat(descriptor_.number(), &own) == 0 && stat(path.c_str(), &other) == 0 && own.st_dev == other.st_dev &&
         own.st_ino == other.st_ino;
}

}  // namespace runnerwatch::host

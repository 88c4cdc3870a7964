#include "store/directory.h"

#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "crypto/crypto.h"
#include "store/errors.h"

namespace runnerwatch::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view remedy = "choose another with state_dir or --state-dir";
constexpr std::size_t shortest_token = 32;

// The lock is on the directory itself, so it needs no room on the disk and leaves nothing behind.
int make_and_lock(const fs::path& path) {
  if (path.empty()) throw Unusable(fmt::format("HOME isn't set, so there is no state directory; {}", remedy));
  std::error_code error;
  if (fs::create_directories(path, error)) fs::permissions(path, fs::perms::owner_all, error);
  const bool usable = !error && access(path.c_str(), W_OK | X_OK) == 0;
  const int lock = usable ? open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) return lock;
  if (!error) error.assign(errno, std::generic_category());
  if (lock >= 0) close(lock);
  if (error == std::errc::operation_would_block) {
    throw Unavailable(
        fmt::format("another runnerwatch is using the state directory {}; stop it, or {}", path.string(), remedy));
  }
  throw Unusable(fmt::format("can't write to the state directory {}: {}; {}", path.string(), error.message(), remedy));
}

}  // namespace

Directory::Directory(fs::path path)
    : path_(std::move(path)), lock_(make_and_lock(path_)), admin_token_(read_admin_token(admin_token_file(path_))) {
  std::error_code error;
  fs::permissions(admin_token_file(path_), fs::perms::owner_read | fs::perms::owner_write, error);
  published_ = !error && admin_token_.size() >= shortest_token;
  if (!published_) admin_token_ = crypto::new_secret();
  publish_admin_token();
}

Directory::~Directory() { close(lock_); }

void Directory::publish_admin_token() {
  const fs::path file = admin_token_file(path_);
  if (published_ && access(file.c_str(), F_OK) == 0) return;
  unlink(file.c_str());
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return;
  const std::string line = admin_token_ + "\n";
  published_ = write(descriptor, line.data(), line.size()) == std::ssize(line);
  close(descriptor);
}

fs::path admin_token_file(const fs::path& directory) { return directory / "admin-token"; }

std::string read_admin_token(const fs::path& file) {
  std::string token;
  std::error_code ignored;
  // Opening a pipe would wait for a writer.
  if (!fs::is_fifo(file, ignored)) std::ifstream(file) >> token;
  return std::string(without_byte_order_mark(token));
}

std::string admin_token_for_a_dry_run(const fs::path& directory) {
  const std::string token = directory.empty() ? "" : read_admin_token(admin_token_file(directory));
  return token.size() >= shortest_token ? token : crypto::new_secret();
}

}  // namespace runnerwatch::store

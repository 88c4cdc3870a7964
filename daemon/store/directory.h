#pragma once

#include <filesystem>
#include <string>

namespace runnerwatch::store {

// The state directory, held by this process alone for as long as it lives.
class Directory {
 public:
  // Makes it if need be. Throws Unusable or Unavailable.
  explicit Directory(std::filesystem::path path);
  Directory(const Directory&) = delete;
  Directory& operator=(const Directory&) = delete;
  ~Directory();

  std::filesystem::path database() const { return path_ / "state.db"; }
  const std::string& admin_token() const { return admin_token_; }
  // Writes the token's file unless that is done. On a full disk it is to be called again.
  void publish_admin_token();
  bool has_published_token() const { return published_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
  std::string admin_token_;
  bool published_ = false;
};

std::filesystem::path admin_token_file(const std::filesystem::path& directory);

// Empty if it can't be read, with the cause in errno.
std::string read_admin_token(const std::filesystem::path& file);

// The directory's, or else a new one that is written nowhere.
std::string admin_token_for_a_dry_run(const std::filesystem::path& directory);

}  // namespace runnerwatch::store

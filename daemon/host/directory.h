#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

#include "base/time.h"

namespace runnerwatch::host {

// Says what, and why.
struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

// One that jobs can write to. Nothing in it is followed as a link, and only plain files are read, each in part.
// All throw Unreadable.
class Directory {
 public:
  struct File {
    std::string name;
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::chrono::sys_time<std::chrono::nanoseconds> changed;
    bool is_plain = true;
  };

  // The path itself is the operator's, and may have links.
  explicit Directory(const std::string& path);

  // Empty if there is none.
  std::optional<Directory> child(const std::string& name) const;
  std::optional<std::string> read(const std::string& name, std::size_t most_bytes, std::int64_t offset = 0) const;
  std::optional<std::string> target_of_link(const std::string& name) const;
  // All whose names match.
  std::vector<File> files(const std::string& glob) const;
  bool is_at(const std::string& path) const;

 private:
  Directory(Descriptor descriptor, std::string path) : descriptor_(std::move(descriptor)), path_(std::move(path)) {}
  [[noreturn]] void fail(const std::string& name, std::string_view why) const;

  Descriptor descriptor_;
  std::string path_;
};

}  // namespace runnerwatch::host

#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include <zlib.h>

// Files of lines, plain or gzipped. "-" is standard input or output. Each throws Refusal.

namespace runnerwatch::cli {

// Without their ends or a byte-order mark. Empty ones are left out, and counted.
void read_lines(const std::string& name, const std::function<void(std::string_view line, std::size_t number)>& take);

// It is gzipped if its name ends in .gz. An earlier file is replaced only by `close`.
class LinesWriter {
 public:
  explicit LinesWriter(std::string name);
  ~LinesWriter();

  void write(std::string_view line);
  void close();

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path draft_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_{nullptr, gzclose};
};

}  // namespace runnerwatch::cli

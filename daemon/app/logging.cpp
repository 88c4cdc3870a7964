#include <cstdlib>

#include <spdlog/formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "app/daemon.h"

namespace runnerwatch::app {
namespace {

class LineFormatter final : public spdlog::formatter {
 public:
  explicit LineFormatter(bool for_journal) : for_journal_(for_journal) {}

  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& line) override {
    constexpr std::array priorities{SD_DEBUG, SD_DEBUG, SD_INFO, SD_WARNING, SD_ERR, SD_CRIT};
    const std::string start = for_journal_
                                  ? priorities.at(message.level)
                                  : fmt::format("{} {:<7} ", iso_time(std::chrono::floor<Duration>(message.time)),
                                                spdlog::level::to_string_view(message.level));
    // Messages hold names that anyone with a pull request can choose.
    line.append(start + printable({message.payload.data(), message.payload.size()}) + "\n");
  }
  std::unique_ptr<formatter> clone() const override { return std::make_unique<LineFormatter>(for_journal_); }

 private:
  bool for_journal_;
};

// The variable is inherited by programs whose standard error goes elsewhere, so it must match.
bool stderr_is_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat status{};
  return stream && fstat(STDERR_FILENO, &status) == 0 && fmt::format("{}:{}", status.st_dev, status.st_ino) == stream;
}

}  // namespace

void start_logging(bool debug) {
  spdlog::set_default_logger(spdlog::stderr_logger_st("runnerwatch"));
  spdlog::set_formatter(std::make_unique<LineFormatter>(stderr_is_journal()));
  spdlog::set_level(debug ? spdlog::level::debug : spdlog::level::info);
}

void stop_logging() { spdlog::set_level(spdlog::level::off); }

}  // namespace runnerwatch::app

#include "app/logging.h"

#include <array>
#include <cstdlib>

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/text.h"

namespace runnerwatch::app {
namespace {

using Message = spdlog::details::log_msg;

class Flag final : public spdlog::custom_flag_formatter {
 public:
  explicit Flag(std::string (*render)(const Message&)) : render_(render) {}

  void format(const Message& message, const std::tm& /*time*/, spdlog::memory_buf_t& line) override {
    line.append(render_(message));
  }
  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<Flag>(render_); }

 private:
  std::string (*render_)(const Message&);
};

// Messages hold names that anyone with a pull request can choose.
std::string safe_text(const Message& message) { return printable({message.payload.data(), message.payload.size()}); }

std::string journal_priority(const Message& message) {
  constexpr std::array prefixes{SD_DEBUG, SD_DEBUG, SD_INFO, SD_WARNING, SD_ERR, SD_CRIT};
  return prefixes.at(message.level);
}

// The variable is inherited by programs whose standard error goes elsewhere, so it must match.
bool stderr_is_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat status{};
  return stream && fstat(STDERR_FILENO, &status) == 0 && fmt::format("{}:{}", status.st_dev, status.st_ino) == stream;
}

}  // namespace

void start_logging(bool debug) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<Flag>('*', safe_text).add_flag<Flag>('~', journal_priority);
  formatter->set_pattern(stderr_is_journal() ? "%~%*" : "%Y-%m-%dT%H:%M:%SZ %-7l %*");
  spdlog::set_default_logger(spdlog::stderr_logger_st("runnerwatch"));
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(debug ? spdlog::level::debug : spdlog::level::info);
}

void stop_logging() { spdlog::set_level(spdlog::level::off); }

}  // namespace runnerwatch::app

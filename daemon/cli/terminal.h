#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

namespace runnerwatch::cli {

bool stdout_is_terminal();

// One line on standard error.
void complain(std::string_view message);
// Likewise, and returns `code`.
int fail(int code, std::string_view message);

// Ends the command with this message and exit code.
struct Refusal : std::runtime_error {
  Refusal(int exit_code, const std::string& message) : std::runtime_error(message), code(exit_code) {}

  int code;
};

// On standard output. Returns 0, for a command that has nothing more to do.
int print_json(const boost::json::object& document);

enum class Tone { good, warning, bad, heading, faint };

struct Style {
  bool colour = false;

  // Colour only on a terminal, and not under NO_COLOR.
  static Style of_stdout();
  std::string paint(Tone tone, std::string_view text) const;
};

using Rows = std::vector<std::vector<std::string>>;

// Aligned columns under a heading row. Cells are made printable.
std::string table(const Rows& rows, const Style& style);

// A line on standard error that rewrites itself, if that is a terminal and the work takes more than a moment.
class Progress {
 public:
  void show(std::string_view text);
  void clear();

 private:
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(400);
  bool shown_ = false;
};

}  // namespace runnerwatch::cli

#include <algorithm>

#include <fmt/format.h>
#include <getopt.h>
#include <sysexits.h>

#include "base/build_info.h"
#include "base/text.h"
#include "host/output.h"

namespace runnerwatch::host {
namespace {

constexpr int found_a_cause = 1;
constexpr int could_not_read = 3;

constexpr std::string_view usage = R"(Says why a GitHub Actions runner on this machine has stopped, and what to type.
Usage: runnerwatch-host [DIR...] [--json] [--textfile FILE]

  DIR              A runner's directory (default: those of the runners that are installed as services)
  --json           Print JSON
  --textfile FILE  Also write it for node_exporter's textfile collector
  --help           Print this
  --version        Print the version

It exits 0 if all are healthy, 1 if it found a cause, and 3 if it could not read or write.
It uses no network, and never reads a runner's credentials.
)";

Report examine(const std::vector<std::string>& directories) {
  std::vector<std::pair<std::string, std::string>> homes;  // With their units.
  homes.reserve(directories.size());
  for (const std::string& directory : directories) homes.emplace_back(directory, "");
  if (homes.empty()) std::ranges::copy(installed_units(), std::back_inserter(homes));
  Report report;
  if (homes.empty()) report.errors.emplace_back("no runner is installed as a service here; give its directory");
  std::optional<std::vector<Listener>> listeners;
  for (const auto& [directory, unit] : homes) {
    try {
      if (!listeners) listeners = find_listeners();
      Diagnosis runner = diagnose(observe(directory, unit, *listeners));
      if (std::ranges::count(report.runners, runner.directory, &Diagnosis::directory) == 0)
        report.runners.push_back(std::move(runner));
    } catch (const std::runtime_error& error) {
      report.errors.emplace_back(contains(error.what(), directory) ? error.what() : directory + ": " + error.what());
    }
  }
  return report;
}

int run(int argc, char** argv) {
  const std::array<option, 5> flags{{{"json", no_argument, nullptr, 'j'},
                                     {"textfile", required_argument, nullptr, 't'},
                                     {"help", no_argument, nullptr, 'h'},
                                     {"version", no_argument, nullptr, 'v'},
                                     {}}};
  bool wants_json = false;
  std::optional<std::string> textfile;
  for (int flag = 0; (flag = getopt_long(argc, argv, "h", flags.data(), nullptr)) != -1;) {
    switch (flag) {
      case 'j': wants_json = true; break;
      case 't': textfile = optarg; break;
      case 'h': fmt::print("{}", usage); return EX_OK;
      case 'v': fmt::print("runnerwatch-host {}\n", program_version()); return EX_OK;
      default: fmt::print(stderr, "See runnerwatch-host --help.\n"); return EX_USAGE;
    }
  }
  Report report = examine({argv + optind, argv + argc});
  bool is_unwritten = false;
  try {
    if (textfile) replace_file(*textfile, as_metrics(report, wall_clock()));
  } catch (const std::system_error& error) {
    report.errors.emplace_back(error.what());
    is_unwritten = true;
  }
  fmt::print("{}", wants_json ? as_json(report) : as_text(report));
  for (const std::string& error : report.errors) fmt::print(stderr, "runnerwatch-host: {}\n", printable(error));
  const bool has_a_cause =
      std::ranges::any_of(report.runners, [](const Diagnosis& runner) { return runner.cause.has_value(); });
  if (has_a_cause && !is_unwritten) return found_a_cause;
  return report.errors.empty() ? EX_OK : could_not_read;
}

}  // namespace
}  // namespace runnerwatch::host

int main(int argc, char** argv) try { return runnerwatch::host::run(argc, argv); } catch (const std::exception& error) {
  std::fprintf(stderr, "runnerwatch-host: internal error: %s\n", error.what());
  return EX_SOFTWARE;
}

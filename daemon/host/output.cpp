#include "host/output.h"

#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json_line.h"
#include "base/text.h"

namespace runnerwatch::host {
namespace {

namespace json = boost::json;

std::string label(std::string_view name, std::string_view value) {
  std::string escaped;
  for (const char letter : printable(value)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return fmt::format("{}=\"{}\"", name, escaped);
}

std::string heading(std::string_view metric, std::string_view help) {
  return fmt::format("# HELP runnerwatch_host_{0} {1}\n# TYPE runnerwatch_host_{0} gauge\n", metric, help);
}

}  // namespace

std::string as_text(const Report& report) {
  std::vector<std::string> paragraphs;
  for (const Diagnosis& runner : report.runners) {
    std::string lines = fmt::format("{}: {}\n  {}{}{}\n  {}\n", printable(runner.name),
                                    runner.cause ? name_of(*runner.cause) : "healthy", printable(runner.directory),
                                    runner.version.empty() ? "" : ", version ", runner.version, runner.detail);
    if (runner.cause) lines += fmt::format("  Next step: {}\n", printable(runner.advice));
    for (const Warning& warning : runner.warnings) lines += fmt::format("  Warning: {}\n", warning.text);
    paragraphs.push_back(std::move(lines));
  }
  return join(paragraphs, "\n");
}

std::string as_json(const Report& report) {
  json::array runners;
  for (const Diagnosis& runner : report.runners) {
    json::array warnings;
    for (const Warning& warning : runner.warnings) warnings.emplace_back(warning.text);
    runners.push_back(json::object{{"name", runner.name},
                                   {"directory", runner.directory},
                                   {"version", text_or_null(runner.version)},
                                   {"cause", text_or_null(runner.cause ? name_of(*runner.cause) : "")},
                                   {"detail", runner.detail},
                                   {"advice", text_or_null(runner.advice)},
                                   {"warnings", std::move(warnings)}});
  }
  return json_line(
      {{"runners", std::move(runners)}, {"errors", json::array(report.errors.begin(), report.errors.end())}});
}

std::string as_metrics(const Report& report, Time now) {
  std::string infos = heading("runner_info", "A runner on this machine.");
  std::string causes = heading("runner_cause", "Why the runner has stopped. A healthy one has no series.");
  std::string warnings = heading("runner_warning", "What will go wrong with the runner.");
  for (const Diagnosis& runner : report.runners) {
    const auto series = [&](std::string_view metric, const std::string& more) {
      return fmt::format("runnerwatch_host_runner_{}{{{},{},{}}} 1\n", metric, label("runner", runner.name),
                         label("directory", runner.directory), more);
    };
    infos += series("info", label("version", runner.version));
    if (runner.cause) causes += series("cause", label("cause", name_of(*runner.cause)));
    std::set<std::string_view> names;
    for (const Warning& warning : runner.warnings) {
      if (names.insert(warning.name).second) warnings += series("warning", label("warning", warning.name));
    }
  }
  return infos + causes + warnings + heading("errors", "How many runners could not be read.") +
         fmt::format("runnerwatch_host_errors {}\n", report.errors.size()) +
         heading("checked_timestamp_seconds", "When this was written, by this machine's clock.") +
         fmt::format("runnerwatch_host_checked_timestamp_seconds {:.3f}\n", unix_seconds(now));
}

void replace_file(const std::string& path, const std::string& contents) {
  // node_exporter reads only what ends in .prom.
  std::string draft = path + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.number() < 0) throw std::system_error(errno, std::generic_category(), "can't write beside " + path);
  errno = ENOSPC;
  if (write(file.number(), contents.data(), contents.size()) == std::ssize(contents) &&
      fchmod(file.number(), 0644) == 0 && rename(draft.c_str(), path.c_str()) == 0)
    return;
  const int error = errno;
  unlink(draft.c_str());
  throw std::system_error(error, std::generic_category(), "can't write " + path);
}

}  // namespace runnerwatch::host

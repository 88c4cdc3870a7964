#include "e2e/surface.h"

#include <regex>

#include "base/host_cause.h"
#include "config/config.h"
#include "detect/detector.h"
#include "e2e/rig.h"
#include "judge/cause.h"

namespace runnerwatch::test {
namespace {

Names matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

void add_commands(const Names& command, std::set<std::string>& found) {
  Names asking{program};
  asking.insert(asking.end(), command.begin(), command.end());
  asking.emplace_back("--help");
  const std::string help = Process(asking).wait().out;
  const std::string name = join(command, " ");
  for (const std::string& flag : matches(help, R"(\n +(?:-h, *)?(--[a-z-]+))"))
    found.emplace(trim(fmt::format("{} {}", name, flag)));
  const std::size_t listed = lower(help).find("subcommands:");
  if (listed == std::string::npos) return;
  for (const std::string& word :
       matches(help.substr(listed, help.find("\n\n", listed) - listed), R"(\n  ([a-z-]+) )")) {
    Names deeper = command;
    deeper.push_back(word);
    found.insert(join(deeper, " "));
    add_commands(deeper, found);
  }
}

// The error for an unknown key lists those that may stand there. In `around`, @ marks the place.
void add_keys(const std::string& path, const std::string& around, std::set<std::string>& found) {
  const Folder folder;
  const auto put = [&](const std::string& yaml) { return std::regex_replace(around, std::regex("@"), yaml); };
  std::string error;
  try {
    config::load({.file = folder.write("rw.yaml", put("zzzzzzzzzzzzzzzzzzzzzzzzzzzzzz: 1"))},
                 [](const char*) { return ""; });
  } catch (const config::Error& refusal) {
    error = refusal.what();
  }
  const std::map<std::string, std::string> needed{
      {"watch[].", "org: a, "}, {"pools[].", "name: a, labels: x, "}, {"alerts.receivers[].", "name: a, "}};
  const std::string beside = needed.contains(path) ? needed.at(path) : "";
  for (const std::string& keys : matches(error, "z: unknown key; the keys here are (.*)")) {
    for (const std::string& key : matches(keys, "([a-z_]+)")) {
      found.insert(path + key);
      add_keys(path + key + ".", put(beside + key + ": {@}"), found);
      add_keys(path + key + "[].", put(beside + key + ": [{@}]"), found);
    }
  }
}

}  // namespace

std::set<std::string> commands_and_flags() {
  std::set<std::string> found;
  add_commands({}, found);
  return found;
}

std::set<std::string> configuration_keys() {
  std::set<std::string> found;
  add_keys("", "{@}", found);
  return found;
}

std::set<std::string> words() {
  std::set<std::string> found;
  for (const detect::Detector& detector : detect::detectors()) found.insert(fmt::format("kind {}", detector.kind));
  for (const HostCause cause : values_of<HostCause>()) found.insert(fmt::format("host_cause {}", name_of(cause)));
  for (const judge::Cause& cause : judge::built_in_causes()) found.insert(fmt::format("cause {}", cause.name));
  for (const std::string& cause : detect::causes_of_incidents()) {
    if (!enum_named<HostCause>(cause)) found.insert("cause " + cause);
  }
  // These are in no table at run time.
  for (const auto& [file, pattern] : {std::pair{"queue_cause.cpp", R"re(\.cause = "(\w+)")re"},
                                      std::pair{"explanation.cpp", R"re(state_of\([*\w]+, "(\w+)")re"}}) {
    for (const std::string& cause : matches(read_file(SOURCE_DIR "/daemon/detect/" + std::string(file)), pattern))
      found.insert("cause " + cause);
  }
  for (int n = 0; n <= static_cast<int>(detect::Resolution::unwatched); ++n)
    found.insert(fmt::format("resolution {}", name_of(static_cast<detect::Resolution>(n))));
  return found;
}

// From the source, since a scrape leaves out those that have no series.
std::set<std::string> metric_names() {
  const std::string source = read_file(SOURCE_DIR "/daemon/web/exporter.cpp") +
                             read_file(SOURCE_DIR "/daemon/metrics/fleet_metrics.cpp") +
                             read_file(SOURCE_DIR "/daemon/metrics/health.cpp");
  const Names names = matches(source, R"re(\.(?:gauge|counter|histogram)\(\s*"(\w+)")re");
  return {names.begin(), names.end()};
}

}  // namespace runnerwatch::test

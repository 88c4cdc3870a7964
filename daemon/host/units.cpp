#include "host/units.h"

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>

#include "base/text.h"
#include "host/installation.h"

namespace runnerwatch::host {
namespace {

// Of the last line "KEY=value".
std::string setting_in(const std::string& lines, const std::string& key) {
  std::string value;
  for (const std::string& line : split(lines, '\n')) {
    if (line.starts_with(key + "=")) value = trim(std::string_view(line).substr(key.size() + 1));
  }
  return value;
}

}  // namespace

UnitState state_of_unit(const std::string& unit) {
  if (!is_a_runners_unit(unit)) return {};
  const std::string command =
      "timeout 5 systemctl show -p LoadState -p Result -p OOMPolicy -p Restart " + unit + " 2>/dev/null";
  const auto finish = [](FILE* pipe) { pclose(pipe); };
  // NOLINTNEXTLINE(bugprone-command-processor): such a unit's name holds nothing that a shell acts on.
  const std::unique_ptr<FILE, decltype(finish)> pipe(popen(command.c_str(), "re"), finish);
  std::array<char, 4096> buffer{};
  const std::string lines(buffer.data(), pipe ? std::fread(buffer.data(), 1, buffer.size(), pipe.get()) : 0);
  if (setting_in(lines, "LoadState") == "not-found") return {};
  return {setting_in(lines, "Result"), setting_in(lines, "OOMPolicy"), setting_in(lines, "Restart")};
}

std::map<std::string, std::string> installed_units() {
  std::map<std::string, std::string> units;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/etc/systemd/system", ignored)) {
    const std::string unit = entry.path().filename();
    if (!is_a_runners_unit(unit)) continue;
    std::string lines;
    std::ifstream file(entry.path());
    std::getline(file, lines, '\0');
    if (const std::string home = setting_in(lines, "WorkingDirectory"); !home.empty()) units[home] = unit;
  }
  return units;
}

}  // namespace runnerwatch::host

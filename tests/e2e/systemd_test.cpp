#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "systemd hears READY and the watchdog even while GitHub hangs") {
  const RawPort hanging;
  api_url = "http://" + hanging.address;
  sockaddr_un place{.sun_family = AF_UNIX};
  (folder / "notify").copy(place.sun_path, sizeof place.sun_path - 1);
  const int systemd = socket(AF_UNIX, SOCK_DGRAM, 0);
  REQUIRE(bind(systemd, reinterpret_cast<sockaddr*>(&place), sizeof place) == 0);
  environment.insert(environment.end(), {"NOTIFY_SOCKET=" + folder / "notify", "WATCHDOG_USEC=400000"});
  start("/healthz");

  Names heard;
  CHECK(eventually([&] {
    std::string message(100, '\0');
    const auto size = recv(systemd, message.data(), message.size(), MSG_DONTWAIT);
    if (size > 0) heard.push_back(message.substr(0, size));
    return heard.size() == 4;
  }));
  close(systemd);
  CHECK(heard == Names{"READY=1", "WATCHDOG=1", "WATCHDOG=1", "WATCHDOG=1"});
  stop();
}

TEST_CASE("an installation has the program, the example and a hardened unit that systemd accepts") {
  const Folder prefix;
  REQUIRE(Process({"cmake", "--install", BUILD_DIR, "--prefix", prefix / "usr"}).wait().code == 0);
  CHECK(Process({prefix / "usr/bin/runnerwatch", "--version"}).wait().code == 0);
  for (const char* file : {"runnerwatch/runnerwatch.example.yaml", "runnerwatch/grafana/dashboard.json",
                           "runnerwatch/prometheus/rules.yml", "man/man1/runnerwatch.1", "doc/runnerwatch/runbook.md"})
    CHECK(std::filesystem::exists(prefix / "usr/share/" + file));
  const std::string unit = prefix / "usr/lib/systemd/system/runnerwatch.service";
  CHECK_CONTAINS(read_file(unit), "ExecStart=" + prefix / "usr/bin/runnerwatch run");

  const auto verified = Process({"systemd-analyze", "verify", unit}).wait();
  CHECK(verified.code == 0);
  CHECK_LACKS(verified.err, "runnerwatch");
  // The threshold is the exposure in tenths.
  const auto exposure = Process({"systemd-analyze", "security", "--offline=true", "--threshold=15", unit}).wait();
  INFO(exposure.out << exposure.err);
  CHECK(exposure.code == 0);
}

TEST_CASE("runnerwatch-host is installed by itself, with a hardened unit and a timer that systemd accepts") {
  const Folder prefix;
  REQUIRE(Process({"cmake", "--install", BUILD_DIR, "--prefix", prefix / "usr", "--component", "host"}).wait().code ==
          0);
  CHECK_FALSE(std::filesystem::exists(prefix / "usr/bin/runnerwatch"));
  const std::string unit = prefix / "usr/lib/systemd/system/runnerwatch-host";
  const auto verified = Process({"systemd-analyze", "verify", "--man=no", unit + ".service", unit + ".timer"}).wait();
  CHECK(verified.code == 0);
  CHECK_LACKS(verified.err, "runnerwatch");
  const auto exposure =
      Process({"systemd-analyze", "security", "--offline=true", "--threshold=30", unit + ".service"}).wait();
  INFO(exposure.out << exposure.err);
  CHECK(exposure.code == 0);
}

TEST_CASE("the shell completes commands and flags") {
  const auto complete = [](Names line) {
    const std::string script = R"sh(source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_runnerwatch "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf %s "${COMPREPLY[*]}")sh";
    const std::string completion = SOURCE_DIR "/config/completion.bash";
    line.insert(line.begin(), {"bash", "-c", script, completion, program});
    return Process(line).wait().out;
  };
  CHECK(complete({"ch"}) == "check check-config");
  CHECK(complete({"silence", "e"}) == "expire");
  CHECK(complete({"doctor", "--json", "--se"}) == "--send-test");
}

}  // namespace runnerwatch::test

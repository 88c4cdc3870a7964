#include "real_runner/real_runner.h"

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "sim/views.h"

namespace runnerwatch::test {

// Its environment has no proxy, and nothing else that could lead it off loopback.
RealRunner::RealRunner(const std::filesystem::path& installation, bool has_broker)
    : service(has_broker),
      environment_{"HOME=" + home / "", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "DOTNET_EnableDiagnostics=0",
                   "LD_LIBRARY_PATH=" + installation.parent_path().string()} {
  std::filesystem::copy(installation / "bin", home / "bin", std::filesystem::copy_options::recursive);
  std::vector<std::string> registering = environment_;
  // Else it drops the port from the address.
  registering.emplace_back("USE_DEV_ACTIONS_SERVICE_URL=1");
  const auto outcome = Process({home / "bin/Runner.Listener", "configure", "--unattended", "--disableupdate", "--name",
                                "metal-1", "--url", fmt::format("http://{}/acme", service.address), "--token", "mock"},
                               registering)
                           .wait();
  if (outcome.code != 0) throw std::runtime_error("it didn't register: " + outcome.out + outcome.err);
}

void RealRunner::start() {
  listener.emplace(std::vector<std::string>{home / "bin/Runner.Listener", "run", "--startuptype", "service"},
                   environment_);
}

void RealRunner::start_and_listen() {
  const int before = service.polls;
  start();
  if (!eventually([&] { return service.polls > before; }, 90s))
    throw std::runtime_error("it never polled: " + listener->err());
}

std::string RealRunner::cause(const std::string& textfile) const {
  std::vector<std::string> command{BUILD_DIR "/runnerwatch-host", "--json", home / ""};
  if (!textfile.empty()) command.insert(command.end(), {"--textfile", textfile});
  return field(boost::json::parse(Process(command).wait().out).at("runners").at(0), "cause");
}

void RealRunner::becomes(const std::string& expected, Duration patience) const {
  for (const auto end = std::chrono::steady_clock::now() + patience; cause() != expected;
       std::this_thread::sleep_for(1s)) {
    if (std::chrono::steady_clock::now() > end)
      throw std::runtime_error(fmt::format(R"(it is "{}", and not "{}")", cause(), expected));
  }
}

void RealRunner::stays(const std::string& expected, Duration length) const {
  for (const auto end = std::chrono::steady_clock::now() + length; std::chrono::steady_clock::now() < end;
       std::this_thread::sleep_for(1s)) {
    if (const std::string said = cause(); said != expected)
      throw std::runtime_error(fmt::format(R"(it turned from "{}" to "{}")", expected, said));
  }
}

}  // namespace runnerwatch::test

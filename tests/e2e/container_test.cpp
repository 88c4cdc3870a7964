#include <regex>

#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "a secret that is swapped as Kubernetes does it takes effect with no signal") {
  namespace fs = std::filesystem;
  const auto mount = [&](const std::string& version, const std::string& token) {
    fs::create_directory(folder / version);
    folder.write(version + "/token", token);
    fs::create_directory_symlink(version, folder / "..data_tmp");
    fs::rename(folder / "..data_tmp", folder / "..data");
  };
  mount("..1", "expired");
  fs::create_symlink("..data/token", folder / "token");
  more_config = "github: {token_file: token}";
  start("/healthz");
  REQUIRE(eventually([&] { return contains(get("/api/v1/incidents"), "monitor_blind"); }));
  mount("..2", sim::token);
  CHECK(eventually([&] { return contains(get("/readyz"), "ready"); }));
  CHECK(split(std::regex_replace(stop().err, std::regex("reloaded the"), "\x01"), '\x01').size() == 2);
}

TEST_CASE_METHOD(Rig, "the unpacked image raises an alert as nobody, writing only to its volume", "[.image]") {
  const std::string root = folder / "bundle/rootfs";
  REQUIRE(Process({"sh", "-ec",
                   "cd $0; mkdir oci; tar -C oci -xf $1; umoci unpack --image oci:$(umoci ls --layout oci) bundle",
                   folder / "", std::string(BUILD_DIR) + "/runnerwatch-image.tar"})
              .wait()
              .code == 0);
  folder.write("bundle/rootfs/etc/runnerwatch/runnerwatch.yaml",
               "poll: {interval: 500ms}\ndetect: {offline_after: 1s}\nalerts: {group_wait: 0s}\n"
               "pools: [{name: mac, labels: mac, off_hours: [{days: sun, timezone: Europe/Berlin}]}]\n");
  CHECK(Process({"find", root, "-user", "65532", "-o", "-perm", "/022", "!", "-type", "l"}).wait().out ==
        root + "/state\n");
  sim::Runner* runner = act([&] { return &world.add_runner("metal-1"); });
  environment.emplace_back("STATE_DIRECTORY=/state");
  daemon.emplace(Names{"/usr/sbin/chroot", "--userspec=65532:65532", root, "/usr/bin/runnerwatch", "run", "--org",
                       "acme", "--api-url", github_url, "--listen", address},
                 environment);
  REQUIRE(eventually([&] { return fetch({"GET", "http://" + address + "/readyz"}).status == 200; }));
  act([&] { runner->online = false; });
  CHECK(await([&] { return !slack.messages.empty(); }));
  CHECK_CONTAINS(get("/metrics"), "runnerwatch_state_up 1");
  stop();
}

}  // namespace runnerwatch::test

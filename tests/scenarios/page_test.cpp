#include <thread>

#include <unistd.h>

#include "loopback/system.h"
#include "net/server.h"
#include "scale/day.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

// The status page of a scenario as it now stands, in headless Chromium.
struct Page : Folder, Scenario {
  Page() { state_file = *this / "state.db"; }

  // The document after 20 s of the browser's time. With SCREENSHOTS set to a folder, a picture goes there too.
  std::string open(const std::string& name, const std::string& fragment = "",
                   Names flags = {"--window-size=1120,1100"}) {
    net::Loop loop;
    int answers = 0;
    const net::Server server(loop, {"127.0.0.1", "0"}, [&](const http::Request& request) {
      return request.url == "/api/v1/status" && ++answers > answers_before_dying ? http::Response{502}
                                                                                 : respond(request);
    });
    flags.insert(flags.begin(), {"chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars",
                                 "--user-data-dir=" + *this / name, "--virtual-time-budget=20000", "--dump-dom"});
    if (geteuid() == 0) flags.emplace_back("--no-sandbox");
    if (const char* folder = std::getenv("SCREENSHOTS"))
      flags.push_back(fmt::format("--screenshot={}/{}.png", folder, name));
    flags.push_back("http://" + server.address().text() + "/" + fragment);
    Process browser(flags, {"HOME=" + *this / ""});
    const std::jthread serving([&](const std::stop_token& stop) {
      const std::stop_callback on_stop(stop, [&] { loop.stop(); });
      loop.run();
    });
    return browser.wait().out;
  }

  static std::string headline(const std::string& document) {
    const std::size_t start = document.find('>', document.find("<h1")) + 1;
    return document.substr(start, document.find("</h1>") - start);
  }

  int answers_before_dying = 1000;
};

}  // namespace

TEST_CASE_METHOD(Page, "the page shows a healthy fleet, and says so when it loses the daemon") {
  add_runners(world, 3, gpu).front()->busy = true;
  options.policy.detect.disable = {"runner_stuck"};
  run_for(3h);
  const std::string healthy = open("healthy");
  CHECK(headline(healthy) == "Nothing is wrong");
  for (const char* part : {"3 runners · 0 jobs waiting · runners read ", ">1 busy<", ">2 idle<", "<svg", "up to date"})
    CHECK_CONTAINS(healthy, part);

  answers_before_dying = 2;
  const std::string lost = open("lost");
  CHECK(headline(lost) == "Lost the daemon");
  CHECK_CONTAINS(lost, "What is shown is ");
}

TEST_CASE_METHOD(Page, "the page says what is wrong and why, and an alert's link marks its incident") {
  options.policy.page_url = "https://runnerwatch.test";
  scale::BusyFleet fleet(world, {"", 30, 0, 10, 3}, 1);
  sim::Runner& dgx = world.add_runner("dgx-1", gpu);
  world.add_runner("mac-1", {"macos", "self-hosted"}).version = "2.318.0";
  for (int hour = 0; hour < 24; ++hour) {
    fleet.makes_runs = hour < 5 || hour > 15;
    scale::run_fleet(*this, fleet, 1h);
  }
  dgx.online = false;
  for (int n = 0; n < 3; ++n) world.queue(world.add_run("trainer"), gpu);
  scale::run_fleet(*this, fleet, 47min);

  const auto links = hook.incidents("firing", "queue_starved").at(0).at("links").as_array();
  const std::string id = field(incident("queue_starved"), "id");
  REQUIRE(field(links.back(), "url") == "https://runnerwatch.test/#incident-" + id);
  const std::string broken = open("broken");
  CHECK(headline(broken) == "1 critical incident and 1 warning");
  for (const char* part : {"its only runner is offline", "Next step", "runbook.md#queue_starved", ">3 jobs<",
                           "the limit is 10m", "behind 2.319.0"})
    CHECK_CONTAINS(broken, part);
  CHECK_CONTAINS(
      open("phone", "#incident-" + id, {"--window-size=500,1800", "--blink-settings=preferredColorScheme=0"}),
      R"(class="critical linked" id="incident-)" + id);
}

TEST_CASE_METHOD(Page, "the page is never green while the daemon can't see") {
  world.add_runner("metal-1");
  run_for(10min);
  github.fail("/", sim::error_reply(503, "Down"));
  run_for(GENERATE(1min, 20min));
  const std::string blind = open("blind");
  CHECK(headline(blind) == "Can't see the whole fleet");
  CHECK_CONTAINS(blind, "GitHub answered 503");
}

TEST_CASE_METHOD(Page, "the page says that a first reading is under way, though some of it is fresh") {
  add_repos(world, 1000);
  run_for(1min);
  CHECK(headline(open("starting")) == "Still on its first reading of the fleet");
}

TEST_CASE_METHOD(Page, "the page is not green while a repository is refused") {
  world.repo("secret");
  github.fail("/secret/", sim::error_reply(403, "No"));
  run_for(10min);
  const std::string page = open("refused");
  CHECK(headline(page) == "No incident, but runnerwatch needs attention");
  CHECK_CONTAINS(page, "The jobs of acme/secret are unseen");
}

TEST_CASE_METHOD(Page, "names stay text on the page") {
  world.add_runner("<img src=x>", {"<b id=bold>"}).online = false;
  world.queue({"<script>document.title='run'</script>"}, 1h);
  run_for(10min);
  const std::string page = open("names");
  CHECK_CONTAINS(page, "&lt;img src=x&gt;");
  for (const char* markup : {"<img", "<b id", "<script>"}) CHECK_LACKS(page, markup);
}

TEST_CASE_METHOD(Page, "the page of 2,000 runners stays small") {
  scale::BusyFleet fleet(world, scale::large, 1);
  scale::run_fleet(*this, fleet, 20min);
  const std::string page = open("large");
  CHECK(headline(page) == "Nothing is wrong");
  CHECK_CONTAINS(page, "linux-cpu32");
  CHECK(page.size() + get("/api/v1/status").size() < 50'000);
}

}  // namespace runnerwatch::test

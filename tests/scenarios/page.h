#pragma once

#include <mutex>
#include <thread>

#include "browser/browser.h"
#include "net/server.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {

// A scenario's page in a real browser, served under a path prefix as by a proxy.
struct Page : Stored {
  Page() { access.anyone_may_read = true; }
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page() { loop.stop(); }

  // Once the page is open, the scenario may be touched only in here. The page then refreshes.
  void act(const std::function<void()>& change) {
    {
      const std::lock_guard lock(mutex);
      change();
    }
    refresh();
  }

  void refresh() const { browser.run("document.dispatchEvent(new Event('visibilitychange'))"); }
  void open(const std::string& address = "") const { browser.go(root() + address); }
  void log_in() {
    std::string link;
    act([&] { link = field(boost::json::parse(ask("POST", "/api/v1/login-links").body), "path"); });
    open(link.substr(1));
  }
  std::string root() const { return "http://" + server.address().text() + prefix + "/"; }

  // Waits until it shows all of these.
  void shows(const Names& parts, const std::string& selector = "body") const {
    std::string text;
    eventually([&] {
      text = browser.text(selector);
      return std::ranges::all_of(parts, [&](const std::string& part) { return contains(text, part); });
    });
    for (const std::string& part : parts) {
      INFO("\"" << part << "\" in:\n" << text);
      REQUIRE(contains(text, part));
    }
  }

  std::string tone() const {
    return std::string(browser.run("return document.getElementById('verdict').className").as_string());
  }

  // Wide and light, then narrow and dark. With SCREENSHOTS set to a folder, the pictures go there.
  void check_looks(const std::string& name) const {
    for (const int width : {320, 1180}) {
      INFO(name << " at " << width);
      browser.look_like(width, width < 500);
      refresh();
      browser.run("return new Promise((done) => setTimeout(done, 300))");
      CHECK(browser.faults_of_access() == Names{});
      if (const char* folder = std::getenv("SCREENSHOTS"))
        browser.photograph(fmt::format("{}/{}-{}.png", folder, name, width));
    }
    CHECK(browser.complaints() == Names{});
  }

  http::Response serve(http::Request request) {
    const std::lock_guard lock(mutex);
    requests.push_back(request);
    if (is_dead || (!fails_only.empty() && contains(request.url, fails_only)) || !request.url.starts_with(prefix + "/"))
      return {502};
    request.url.erase(0, prefix.size());
    http::Response response = respond(request);
    if (request.method != "GET" || response.ask_again) run_for(1s);
    return response;
  }

  const std::string prefix = "/tools/runners";
  std::mutex mutex;
  bool is_dead = false;
  std::string fails_only;  // Part of a path.
  std::vector<http::Request> requests;
  Browser browser;
  net::Loop loop;
  net::Server server{loop, {"127.0.0.1", "0"}, [this](const http::Request& request) { return serve(request); }};
  std::jthread serving{[this] { loop.run(); }};
};

}  // namespace runnerwatch::test

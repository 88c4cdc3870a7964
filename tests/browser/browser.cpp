#include "browser/browser.h"

#include <fstream>

#include <boost/beast/core/detail/base64.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "base/text.h"
#include "sim/views.h"

namespace runnerwatch::test {

namespace json = boost::json;

Browser::Browser() : driver_({"chromedriver", "--port=" + url_.substr(url_.rfind(':') + 1)}, {"HOME=" + folder_ / ""}) {
  if (!eventually([&] { return fetch({.url = url_ + "/status"}).status == 200; }))
    throw std::runtime_error("ChromeDriver doesn't answer: " + driver_.err());
  // Over a pipe, it ends with its driver, however that is killed.
  json::array flags{"--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--disable-dev-shm-usage",
                    "--disable-component-update",
                    "--hide-scrollbars",
                    "--remote-debugging-pipe",
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                    "--lang=en-GB",
                    "--user-data-dir=" + folder_ / "profile"};
  if (geteuid() == 0) flags.emplace_back("--no-sandbox");
  const json::object wanted{{"goog:chromeOptions", json::object{{"args", flags}}},
                            {"goog:loggingPrefs", json::object{{"browser", "SEVERE"}}}};
  url_ += "/session/" +
          field(post("/session", json::object{{"capabilities", json::object{{"alwaysMatch", wanted}}}}), "sessionId");
  look_like(1180, false);
}

Browser::~Browser() try { fetch({"DELETE", url_}); } catch (const std::exception& error) {
  std::fprintf(stderr, "can't close the browser: %s\n", error.what());
  return;
}

json::value Browser::post(const std::string& path, const json::value& body) const {
  const http::Response reply =
      fetch({"POST", url_ + path, {{"Content-Type", "application/json"}}, json::serialize(body)}, 90s);
  if (reply.status != 200)
    throw std::runtime_error(
        fmt::format("{} {}: {}", path, shorten(json::serialize(body), 200), shorten(reply.body, 400)));
  return json::parse(reply.body).at("value");
}

json::value Browser::devtools(const std::string& command, const json::value& parameters) const {
  return post("/goog/cdp/execute", json::object{{"cmd", command}, {"params", parameters}});
}

std::string Browser::element(const std::string& how, const std::string& what) const {
  return "/element/" +
         std::string(
             post("/element", json::object{{"using", how}, {"value", what}}).as_object().begin()->value().as_string());
}

void Browser::go(const std::string& url) const { post("/url", json::object{{"url", url}}); }

json::value Browser::run(const std::string& script, json::array arguments) const {
  return post("/execute/sync", json::object{{"script", script}, {"args", std::move(arguments)}});
}

std::string Browser::text(const std::string& selector) const {
  return std::string(
      run("return document.querySelector(arguments[0])?.innerText ?? ''", json::array(1, json::string(selector)))
          .as_string());
}

void Browser::click(const std::string& text) const {
  post(element("xpath", fmt::format(R"((//a | //button)[contains(., "{}")])", text)) + "/click", json::object());
}

void Browser::type(const std::string& selector, const std::string& keys) const {
  const std::string input = element("css selector", selector);
  post(input + "/clear", json::object());
  post(input + "/value", json::object{{"text", keys}});
}

void Browser::press(const std::string& key) const {
  const json::array strokes{json::object{{"type", "keyDown"}, {"value", key}},
                            json::object{{"type", "keyUp"}, {"value", key}}};
  post("/actions",
       json::object{{"actions", json::array(1, json::object{{"type", "key"}, {"id", "keys"}, {"actions", strokes}})}});
}

void Browser::look_like(int width, bool dark) const {
  devtools("Emulation.setDeviceMetricsOverride",
           json::object{{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}});
  const json::object scheme{{"name", "prefers-color-scheme"}, {"value", dark ? "dark" : "light"}};
  devtools("Emulation.setEmulatedMedia", json::object{{"features", json::array(1, scheme)}});
}

void Browser::set_zone(const std::string& zone) const {
  devtools("Emulation.setTimezoneOverride", json::object{{"timezoneId", zone}});
  devtools("Emulation.setLocaleOverride", json::object{{"locale", "en-GB"}});
}

std::vector<std::string> Browser::faults_of_access() const {
  if (run("return 'axe' in window") == false) run(read_file(SOURCE_DIR "/tests/web/node_modules/axe-core/axe.min.js"));
  return list(run(R"(return axe.run({preload: false}).then(({violations}) => ({faults: [
      ...violations.map((each) => `${each.id}: ${each.nodes[0].html.slice(0, 120)}`),
      ...(document.documentElement.scrollWidth > innerWidth ? ["it scrolls sideways"] : [])]})))"),
              "faults");
}

std::vector<std::string> Browser::complaints() const {
  std::vector<std::string> found;
  const json::value log = post("/se/log", json::object{{"type", "browser"}});
  for (const json::value& entry : log.as_array()) {
    if (entry.at("source") != "network") found.push_back(field(entry, "message"));
  }
  return found;
}

void Browser::photograph(const std::string& file) const {
  const json::value whole =
      run("return {x: 0, y: 0, scale: 1, width: innerWidth, height: Math.min(document.documentElement.scrollHeight, "
          "4000)}");
  const std::string encoded =
      field(devtools("Page.captureScreenshot", json::object{{"clip", whole}, {"captureBeyondViewport", true}}), "data");
  std::string picture(encoded.size(), '\0');
  picture.resize(boost::beast::detail::base64::decode(picture.data(), encoded.data(), encoded.size()).first);
  std::ofstream(file, std::ios::binary) << picture;
}

}  // namespace runnerwatch::test

#include <regex>

#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

struct Guarded : Stored {
  Guarded() {
    sim::Runner& runner = world.add_runner("metal-1");
    world.queue(world.add_run("secret-merger", 1h), gpu, 1h).name = "secret-job";
    run_for(1min);
    world.finish(world.start(world.queue(world.add_run("secret-merger"), sim::linux_labels), runner), "failure",
                 {sim::said::lost});
    world.repo("secret-refused");
    github.fail("/secret-refused/", {403});
    run_for(15min);
  }

  std::string new_link() { return field(boost::json::parse(ask("POST", "/api/v1/login-links").body), "path"); }

  std::string cookie_from(const std::string& link) const {
    const http::Response response = respond({.url = link});
    const std::string_view cookie = http::header(response.headers, "Set-Cookie");
    return std::string(cookie.substr(0, cookie.find(';')));
  }

  int status_with(const http::Headers& headers, const std::string& method = "GET",
                  const std::string& path = "/api/v1/silences") const {
    return respond({method, path, headers, R"({"for": "1h", "reason": "x", "scope": "*"})"}).status;
  }
};

struct BehindAProxy : Scenario {
  BehindAProxy() {
    access = {.admin_token = "admin", .user_header = "X-Email", .proxy_secret = "s3cret", .operators = {"*@ops.test"}};
    run_for(1min);
  }

  int status_for(const std::string& method, http::Headers headers) const {
    headers.insert(headers.end(), {{"X-Runnerwatch-Proxy", "s3cret"}, {"Host", "ci.test"}});
    return respond({method, "/api/v1/silences", headers, R"({"scope": "*", "for": "1h", "reason": "work"})"}).status;
  }
};

}  // namespace

TEST_CASE_METHOD(Guarded, "with no login, no route gives a private name") {
  REQUIRE(contains(get("/api/v1/status"), "secret-merger"));
  const std::string served = get("/nothing");
  const std::regex path("/[a-z0-9/.-]*");
  Names routes(std::sregex_token_iterator(served.begin(), served.end(), path), {});
  REQUIRE(routes.size() >= 20);
  for (const std::string& route : routes) {
    for (const std::string& name : Names{"", "jobs", field(incident("queue_starved"), "id")}) {
      if (!name.empty() && !route.ends_with('/')) continue;
      const http::Response response = respond({.url = route + name});
      INFO(route << name);
      CHECK(response.body.find("secret-") == std::string::npos);
      if (route.starts_with("/api/")) CHECK(response.status == 401);
    }
  }
}

TEST_CASE_METHOD(Guarded, "a link logs in once, within 10 minutes, for 30 days and across a restart") {
  const std::string late = new_link();
  run_for(10min);
  CHECK(cookie_from(late).empty());
  const std::string link = new_link();
  CHECK(respond({"HEAD", link}).status == 200);
  const http::Response login = respond({.url = link});
  const std::string cookie = split(http::header(login.headers, "Set-Cookie"), ';').front();
  const std::string key = split(http::header(login.headers, "Location"), '=').back();
  CHECK(cookie_from(link).empty());
  CHECK(cookie_from("/login").empty());
  CHECK_LACKS(cookie, "admin");
  std::string prolonged = cookie;
  ++prolonged[cookie.find('=') + 1];
  CHECK(status_with({{"Cookie", prolonged}}) == 401);

  crash(29 * one_day);
  run_for({});
  CHECK(status_with({{"Cookie", "other=1; " + cookie}}) == 200);
  CHECK(status_with({{"Cookie", cookie}}, "POST") == 403);
  CHECK(status_with({{"Cookie", cookie}, {"X-Runnerwatch-Console", "1"}}, "POST") == 403);
  CHECK(http::header(respond({.url = "/login", .headers = {{"Cookie", cookie}}}).headers, "Location") == "./");
  CHECK(status_with({{"X-Runnerwatch-Console", key}}, "POST") == 401);
  CHECK(status_with({{"Cookie", cookie}, {"X-Runnerwatch-Console", key}}, "POST") == 201);
  CHECK(status_with({{"Cookie", cookie}, {"X-Runnerwatch-Console", key}}, "POST", "/api/v1/login-links") == 401);
  SECTION("it runs out") { crash(one_day); }
  SECTION("the admin token is replaced") { access.admin_token = "another"; }
  run_for({});
  CHECK(status_with({{"Cookie", cookie}}) == 401);
}

TEST_CASE_METHOD(Guarded, "where reading is open, writing and other host names are not") {
  access.anyone_may_read = true;
  access.host_names = {"ci.example.com"};
  for (const char* host : {"localhost:10471", "127.0.0.1", "[::1]:10471", "10.0.0.7:80", "CI.example.com:443"})
    CHECK(status_with({{"Host", host}}) == 200);
  for (const char* host : {"rebind.example", "localhost.rebind.example", "127.0.0.1.rebind.example", "a@localhost"}) {
    CHECK(status_with({{"Host", host}}) == 403);
    CHECK(status_with({{"Host", host}}, "GET", "/metrics") == 200);
  }
  CHECK(status_with({}, "POST") == 401);
}

TEST_CASE_METHOD(Guarded, "a route refuses a parameter that it doesn't know, and finds runners by version") {
  world.add_runner("old").version = "2.317.0";
  run_for(1min);
  CHECK(boost::json::parse(get("/api/v1/runners?version=v2.317.0")).at("total") == 1);
  CHECK_CONTAINS(get("/api/v1/runners?verison=2.317.0"), "is no parameter of this route, which takes q, name");
  for (const char* path : {"runners?version=new", "runners?pool=a&pool=b", "silences?q=x", "report?since=1d&days=2",
                           "history/usage?runner=x"})
    CHECK(status_of(std::string("/api/v1/") + path) == 400);
}

TEST_CASE_METHOD(BehindAProxy, "a proxy's users read, and its operators change things from our own pages") {
  const std::pair<std::string, std::string> lead{"X-Email", "lead@ops.test"};
  CHECK(respond({"GET", "/api/v1/status", {lead}}).status == 401);
  CHECK(status_for("GET", {lead, {"X-Runnerwatch-Proxy", "guessed"}}) == 401);
  CHECK(status_for("GET", {}) == 401);
  CHECK(status_for("GET", {{"X-Email", "dev@test"}}) == 200);
  CHECK(status_for("POST", {{"X-Email", "dev@test"}}) == 403);
  CHECK(status_for("POST", {lead, {"X-Email", "dev@test"}}) == 401);
  CHECK(status_for("POST", {{"X-Email", "dev@test, lead@ops.test"}}) == 401);
  CHECK(status_for("POST", {lead, {"Sec-Fetch-Site", "same-site"}}) == 403);
  CHECK(status_for("POST", {lead, {"Origin", "https://other.test"}}) == 403);
  CHECK(status_for("POST", {lead, {"Origin", "null"}}) == 403);
  CHECK(monitor().book().memory().silences.empty());
  CHECK(status_for("POST", {lead, {"Origin", "https://ci.test"}}) == 201);
  CHECK_CONTAINS(get("/api/v1/silences"), R"("by":"lead@ops.test")");
}

}  // namespace runnerwatch::test

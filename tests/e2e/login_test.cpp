#include "e2e/tls.h"
#include "loopback/prometheus.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "a command finds the admin token, or says what to type") {
  const bool is_configured = GENERATE(false, true);
  const std::string own(32, 'a');
  if (is_configured) more_config = "http: {auth: {admin_token_file: " + folder.write("own", own + "\r\n") + "}}";
  const std::string config = folder.write("asking.yaml", more_config);
  start("/healthz");
  const auto ask = [&](const char* word, const Names& variables, const std::string& file = "/dev/null") {
    return Process({program, word, "--config", file, "--listen", address}, variables).wait();
  };
  const auto stranger = ask("status", {"HOME=" + folder / "elsewhere"});
  CHECK(stranger.code == 77);
  CHECK_CONTAINS(stranger.err, "run this with sudo");
  CHECK(ask("status", {"RUNNERWATCH_TOKEN=" + own}).code == (is_configured ? 0 : 77));

  const std::string link(trim(ask("console", environment, config).out));
  const http::Response login = fetch({.url = link});
  REQUIRE(login.status == 303);
  const http::Headers cookie{{"Cookie", split(http::header(login.headers, "Set-Cookie"), ';').front()}};
  CHECK(fetch({.url = "http://" + address + "/api/v1/status", .headers = cookie}).status == 200);
  CHECK(fetch({.url = link}).status == 401);
  CHECK_LACKS(stop().err, link.substr(link.find('=')));
}

TEST_CASE_METHOD(Rig, "a command gives its token to no other program that has taken the daemon's port") {
  const std::string token(32, 'a');
  const std::string port = http::parse_url(hook_url)->origin.address.text();
  CHECK(Process({program, "status", "--config", "/dev/null", "--listen", port}, {"RUNNERWATCH_TOKEN=" + token})
            .wait()
            .code == 77);
  const auto attempts = act([&] { return hook.attempts; });
  REQUIRE_FALSE(attempts.empty());
  for (const auto& attempt : attempts) CHECK(http::header(attempt.request.headers, "Authorization").empty());
}

TEST_CASE_METHOD(Rig, "a listener on loopback serves only its own host names") {
  more_config = "http: {auth: {anonymous: read}, allowed_hosts: [CI.example.com], external_url: 'https://out.test/x'}";
  start();
  for (const auto& [host, status] : {std::pair{"ci.example.com", "200"}, {"out.test", "200"}, {"rebind.test", "403"}}) {
    const std::string request = fmt::format("GET /api/v1/jobs HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n", host);
    CHECK_CONTAINS(Process({"socat", "-t", "5", "-", "TCP:" + address + ",shut-none"}, {}, request).wait().out,
                   std::string("HTTP/1.1 ") + status);
  }
  CHECK(Process({program, "status", "--config", "/dev/null", "--listen", address}).wait().code == 0);
  stop();
}

TEST_CASE_METHOD(Rig, "a receiver gets its Basic authentication and its headers") {
  folder.write("password", "hunter2\n");
  more_config = fmt::format(
      "alerts: {{receivers: [{{name: a, webhook: {{url: '{}', basic_auth: {{user: ci, password_file: password}}, "
      "headers: {{X-Scope-OrgID: team}}}}}}]}}",
      hook_url);
  CHECK_LACKS(cli({"doctor", "--send-test"}).out, "hunter2");
  const http::Headers sent = act([&] { return hook.attempts.at(0).request.headers; });
  CHECK(http::header(sent, "Authorization") == "Basic Y2k6aHVudGVyMg==");
  CHECK(http::header(sent, "X-Scope-OrgID") == "team");
  for (const char* bad : {"Host: x", R"(X-A: "a\r\nB: c")", "a b: c"}) {
    more_config = fmt::format("hosts: {{prometheus: {{url: 'http://127.0.0.1:1', headers: {{{}}}}}}}", bad);
    CHECK(cli({"check-config"}).code == 78);
  }
}

TEST_CASE_METHOD(Rig, "a Prometheus that asks for a client's certificate gets it") {
  const ReportingMachine machine("metal-1", "listener_hung");
  const Tls tls(*this, "IP:127.0.0.1", machine.prometheus.url, true);
  act([&] { world.add_runner("metal-1"); });
  const auto reaches_it_with = [&](const char* keys) {
    more_config =
        fmt::format("hosts: {{prometheus: {{url: 'https://127.0.0.1:{}', ca_file: cert.pem{}}}}}", tls.port, keys);
    return boost::json::parse(cli({"doctor", "--json"}).out).at("prometheus").at("error").is_null();
  };
  CHECK(reaches_it_with(", cert_file: cert.pem, key_file: key.pem"));
  CHECK_FALSE(reaches_it_with(""));
}

}  // namespace runnerwatch::test

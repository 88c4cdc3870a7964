#include <boost/json/serialize.hpp>

#include "crypto/crypto.h"
#include "e2e/tls.h"
#include "sim/shapes.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "TLS needs a trusted certificate for the right name") {
  const std::string name = GENERATE("IP:127.0.0.1", "DNS:localhost");
  const Tls tls(*this, name);
  const std::string right = fmt::format("https://{}:{}", name.substr(name.find(':') + 1), tls.port);

  api_url = right;
  CHECK_CONTAINS(cli({"check"}).err, "is not trusted: self-signed certificate");
  more_config = "github: {ca_file: cert.pem}";
  api_url = fmt::format("https://{}:{}", name.starts_with("IP") ? "localhost" : "127.0.0.1", tls.port);
  CHECK_CONTAINS(cli({"check"}).err, "mismatch");
  CHECK(act([&] { return github.log.empty(); }));
  api_url = right;
  CHECK(cli({"check"}).code == 0);
}

TEST_CASE_METHOD(Rig, "a real proxy carries https, asks for its password, and is left out by NO_PROXY") {
  const Tls tls(*this, "DNS:localhost");
  api_url = "https://localhost:" + tls.port;
  more_config = "github: {ca_file: cert.pem}";
  const std::string at = free_address();
  const std::string log = folder / "proxy.log";
  const std::string settings = fmt::format("Listen 127.0.0.1\nPort {}\nBasicAuth ci pa55word\nLogFile \"{}\"\n",
                                           http::parse_address(at)->port, log);
  const Process proxy({"tinyproxy", "-d", "-c", folder.write("proxy.conf", settings)});
  REQUIRE(eventually([&] { return fetch({.url = "http://" + at}).status != 0; }));

  environment.push_back("HTTPS_PROXY=http://ci:wr0ng@" + at);
  const Process::Outcome refused = cli({"check"});
  CHECK(refused.code == 3);
  CHECK_CONTAINS(refused.err, "the user and password in HTTPS_PROXY");
  CHECK_LACKS(refused.out + refused.err, "wr0ng");
  CHECK(act([&] { return github.log.empty(); }));

  environment.emplace_back("no_proxy=example.com, localhost");
  CHECK(cli({"check"}).code == 0);
  CHECK_LACKS(read_file(log), "Established connection");

  environment.resize(environment.size() - 2);
  environment.push_back("HTTPS_PROXY=http://ci:pa55word@" + at);
  CHECK(cli({"check"}).code == 0);
  CHECK_CONTAINS(read_file(log), "Established connection to host \"localhost\"");
}

TEST_CASE_METHOD(Rig, "an App's web token has a signature that openssl accepts") {
  const std::string key = folder.write("app.pem", Process({"openssl", "genrsa", "-traditional", "2048"}).wait().out);
  more_config = "github: {app: {id: 1234, private_key_file: app.pem}}";
  act([&] { github.accepted_token = "none"; });
  CHECK(cli({"check"}).code == 0);

  const std::string token = act([&] { return github.app.last_web_token; });
  const std::size_t dot = token.rfind('.');
  const std::string signature = folder.write("signature", sim::decode_base64url(token.substr(dot + 1)));
  CHECK(Process({"openssl", "dgst", "-sha256", "-prverify", key, "-signature", signature}, {}, token.substr(0, dot))
            .wait()
            .out == "Verified OK\n");
}

TEST_CASE_METHOD(Rig, "the webhook listener takes signed JSON and forms, and serves nothing else") {
  const std::string listener = free_address();
  folder.write("hook-secret", "s3cret\n");
  more_config = fmt::format("github: {{webhook: {{listen: '{}', secret_file: hook-secret}}}}", listener);
  start();
  const std::string event =
      act([&] { return boost::json::serialize(sim::workflow_job_event(world, world.queue({"c++ & gpu"}))); });
  const auto deliver = [&](const std::string& body, const std::string& type, const std::string& secret) {
    const http::Headers headers{{"X-GitHub-Event", "workflow_job"},
                                {"Content-Type", type},
                                {"X-Hub-Signature-256", crypto::signature(secret, body)}};
    return fetch({"POST", "http://" + listener + "/webhook", headers, body}).status;
  };
  std::string form = "payload=";
  for (const unsigned char c : event) form += c == ' ' ? "+" : fmt::format("%{:02X}", c);

  CHECK(deliver(event, "application/json", "guess") == 401);
  CHECK(deliver("not JSON", "application/json", "guess") == 401);
  CHECK(deliver(form, "application/x-www-form-urlencoded", "s3cret") == 202);
  CHECK(deliver(event, "application/json", "s3cret") == 202);
  CHECK(eventually([&] { return metric(get("/metrics"), "queue_jobs", {R"(runs_on="c++ & gpu")"}) == 1; }));
  CHECK(metric(get("/metrics"), "webhooks_total", {R"(result="bad_signature")"}) == 2);
  CHECK(fetch({.url = "http://" + listener + "/metrics"}).status == 404);
  stop();
}

}  // namespace runnerwatch::test

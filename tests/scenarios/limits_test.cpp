#include <future>

#include "crypto/crypto.h"
#include "http/gzip.h"
#include "loopback/servers.h"
#include "loopback/system.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20;

std::string repeated(const std::string& text, std::size_t times) { return join(Names(times, text), ""); }

// The optimised program, since the sanitizers' own memory would pass any cap.
struct Capped : Servers {
  Names command(const std::string& word, const std::string& yaml) const {
    const std::string program = BUILD_DIR "/runnerwatch";
    return {"prlimit",
            "--data=" + std::to_string(cap),
            "--cpu=10",
            program,
            word,
            "--org",
            "acme",
            "--api-url",
            api_url,
            "--listen",
            address,
            "--state-dir",
            folder / "state",
            "--config",
            folder.write("rw.yaml", yaml)};
  }

  Process::Outcome run(const std::string& word,
                       const std::string& yaml = "github: {max_requests_per_minute: 60000}") const {
    return Process(command(word, yaml), environment).wait();
  }

  void start() {
    folder.write("secret", "s3cret");
    daemon.emplace(command("run", "github: {webhook: {secret_file: secret, listen: '" + hooks + "'}}"), environment);
    REQUIRE(eventually([&] { return fetch({.url = "http://" + address + "/readyz"}).status == 200; }));
  }

  http::Response deliver(const std::string& body) const {
    return fetch(
        {"POST", "http://" + hooks + "/webhook", {{"X-Hub-Signature-256", crypto::signature("s3cret", body)}}, body});
  }

  Folder folder;
  std::size_t cap = 256 * mib;
  std::string api_url = github_url;
  std::string address = free_address();
  std::string hooks = free_address();
  Names environment{"GITHUB_TOKEN=" + sim::token};
  std::optional<Process> daemon;
};

http::Response zeros(std::size_t count) { return {200, {}, "{\"runners\": [" + repeated("0,", count) + "0]}"}; }

http::Response endless_list(const sim::Target& target, std::size_t page_size) {
  const int page = target.query.contains("page") ? std::stoi(target.query.at("page")) : 1;
  const Names runners(page_size, R"({"id": 1, "name": "a", "status": "online", "busy": false})");
  return {200,
          {{"Link", fmt::format("<?page={}>; rel=\"next\"", page + 1)}},
          "{\"runners\": [" + join(runners, ",") + "]}"};
}

}  // namespace

TEST_CASE_METHOD(Capped, "a listing that passes a limit is refused, under a cap on memory and time") {
  using Answer = std::function<http::Response(const sim::Target&)>;
  using Row = std::pair<Answer, std::string>;
  const auto [answer, cause] = GENERATE(
      Row{[](auto&) { return http::Response{200, {}, std::string(300 * mib, ' ')}; }, "unpacks to more than 16 MiB"},
      Row{[](auto&) { return http::Response{200, {}, std::string(900'000, '[')}; }, "nested more than 32 deep"},
      Row{[](auto&) { return zeros(7'000'000); }, "more than 1000000 values"},
      Row{[](auto&) { return zeros(999'000); }, "expected an object"},
      Row{[](auto& target) { return endless_list(target, 1); }, "more than 1000 pages"},
      Row{[](auto& target) { return endless_list(target, 10'000); }, "more than 100000 entries"},
      Row{[](auto& target) { return http::Response{302, {{"Location", target.path}}}; }, "more than 5 times"});
  act([&, &hostile = answer] {
    github.fault = [&](const sim::Target& target) {
      return target.path.ends_with("/runners") ? std::optional(hostile(target)) : std::nullopt;
    };
  });
  const auto outcome = run("check");
  CHECK(outcome.code == 3);
  CHECK_CONTAINS(outcome.err, cause);
}

TEST_CASE_METHOD(Capped, "a reply that passes a limit on the wire is refused, under a cap on memory and time") {
  using Row = std::pair<std::string, std::string>;
  const auto [reply, cause] = GENERATE(
      Row{"Content-Length: 999999999999\r\n\r\n{", "its body is larger than 16 MiB"},
      Row{"\r\n" + std::string(17 * mib, ' '), "its body is larger than 16 MiB"},
      Row{"Transfer-Encoding: chunked\r\n\r\n" + repeated("1000\r\n" + std::string(4096, ' ') + "\r\n", 4200),
          "its body is larger than 16 MiB"},
      Row{repeated("A: b\r\n", 200'000), "its headers are larger than 64 KiB"},
      Row{"Transfer-Encoding: chunked\r\n\r\n1;" + std::string(mib, 'a'), "its headers are larger than 64 KiB"});
  auto port = std::make_unique<RawPort>();
  api_url = "http://" + port->address;
  const auto serving = std::async(std::launch::async, [&, sent = "HTTP/1.1 200 OK\r\n" + reply] {
    port->converse({sent});
    port.reset();
  });
  const auto outcome = run("check");
  serving.wait();
  CHECK(outcome.code == 3);
  CHECK_CONTAINS(outcome.out, cause);
}

TEST_CASE_METHOD(Capped, "a configuration that passes a limit is refused, under a cap on memory and time") {
  std::string laughs = "a0: &a0 [x, x, x, x]\n";
  for (int n = 1; n < 30; ++n) laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", n, n - 1);
  using Row = std::pair<std::string, std::string>;
  const auto [yaml, cause] =
      GENERATE_COPY(Row{std::string(mib + 1, '#'), "is larger than 1 MiB"}, Row{laughs, "with its aliases written out"},
                    Row{"pools: &a [*a]", "rw.yaml:1: this alias is inside what it stands for"},
                    Row{"pools: " + std::string(100'000, '['), "nested more than 32 deep"}, Row{",", "a stray comma"},
                    Row{"watch:\n" + repeated("- org: a\n", 10'001), "watch: has more than 10000 entries"},
                    Row{"github: {token_file: /dev/zero}", "/dev/zero is larger than 1 MiB"});
  const auto outcome = run("check-config", yaml);
  CHECK(outcome.code == 78);
  CHECK_CONTAINS(outcome.err, cause);
}

TEST_CASE_METHOD(Capped, "a request that passes a limit is refused, under a cap on memory and time") {
  start();
  CHECK(deliver(std::string(25 * mib, ' ')).status == 200);
  CHECK(deliver(std::string(25 * mib + 1, ' ')).body == "the body is larger than 25 MiB\n");
  CHECK(fetch({"POST", "http://" + address + "/api/v1/silences", {}, std::string(mib + 1, ' ')}).status == 413);
  CHECK(fetch({.url = "http://" + address, .headers = {{"X-Long", std::string(17'000, 'x')}}}).status == 431);
  const RawClient chunks(hooks,
                         "POST /webhook HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;" + std::string(mib, 'a'));
  CHECK_CONTAINS(chunks.receive(), "431");
}

TEST_CASE_METHOD(Capped, "strangers' unfinished bodies fit under the cap, and keep out no ordinary webhook") {
  start();
  const std::string unfinished =
      fmt::format("POST /webhook HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", 25 * mib, std::string(8 * mib, ' '));
  std::list<RawClient> strangers;
  for (int n = 0; n < 60; ++n) strangers.emplace_back(hooks, unfinished);
  CHECK_CONTAINS(strangers.back().receive(), "503");
  CHECK(deliver("{}").status == 200);
  strangers.clear();
  CHECK(eventually([&] { return deliver(std::string(2 * mib, ' ')).status == 200; }));
}

TEST_CASE_METHOD(Capped, "idle connections make room for a scrape") {
  start();
  std::list<RawClient> idlers;
  for (int n = 0; n < 400; ++n) idlers.emplace_back(address, "GET /met");
  const std::string page = fetch({.url = "http://" + address + "/metrics"}).body;
  const std::string open = "\nprocess_open_fds ";
  REQUIRE(contains(page, open));
  CHECK(std::stoi(page.substr(page.find(open) + open.size())) < 256 + 32);
  CHECK(idlers.front().receive().empty());
}

TEST_CASE_METHOD(Capped, "labels that are each within the limits are refused when they add up") {
  const bool on_runners = GENERATE(true, false);
  const int count = GENERATE(90, 1000);
  act([&] {
    for (int n = 0; n < count; ++n) {
      sim::Labels labels;
      for (int label = 0; label < 128; ++label)
        labels.push_back(fmt::format("{:x<1000}", fmt::format("{}-{}-", n, label)));
      on_runners ? static_cast<void>(world.add_runner(fmt::format("metal-{}", n), labels))
                 : static_cast<void>(world.queue(labels));
    }
  });
  const auto checked = run("check");
  CHECK(checked.code == (count == 90 ? 0 : 3));
  CHECK(contains(checked.out + checked.err, "more than 12 MiB") == (count == 1000));
}

}  // namespace runnerwatch::test

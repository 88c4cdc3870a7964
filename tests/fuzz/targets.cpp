#include "fuzz/targets.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "chaos/churn.h"
#include "chaos/tamper.h"
#include "config/config.h"
#include "crypto/crypto.h"
#include "github/api/reply.h"
#include "github/api/run_link.h"
#include "judge/verdict.h"
#include "loopback/system.h"
#include "sim/shapes.h"
#include "web/routes.h"

namespace runnerwatch::fuzz {
namespace {

namespace json = boost::json;
using Seeds = std::vector<std::string>;

constexpr Time now{500'000h};
const github::Access access{"https://ghes.test/api/v3", "t0ken"};

// Its first byte chooses the endpoint.
void reply(const std::string& input) {
  if (input.empty()) return;
  const auto endpoint = static_cast<github::Endpoint>(static_cast<unsigned char>(input[0]) % github::endpoint_count);
  const http::Response response{200, {}, input.substr(1)};
  if (info(endpoint).decode) {
    github::Fetch(access, endpoint, {"/x"}, {}).take(response);
    github::Fetch(access, endpoint, {"/x"}, {}).take(http::Response{403, {}, response.body});
    return;
  }
  try {
    if (endpoint == github::Endpoint::installations) github::decode_installations(response.body);
    if (endpoint == github::Endpoint::access_token) github::decode_access_token(response.body);
  } catch (const github::DecodeError& error) {
    require(printable(error.what()) == error.what(), "an error repeats nothing of the reply");
  }
}

Seeds replies() {
  using enum github::Endpoint;
  sim::World world(now);
  const sim::Job& done = world.finish(world.start(world.queue({"gpu"}), world.add_runner("dgx-1")));
  const std::string of_runner = json::serialize(sim::shape(world, *done.runner));
  const std::string of_job = json::serialize(sim::shape(world, done));
  const std::string of_run = json::serialize(sim::shape(world, *world.queue({"gpu"}).run));
  const auto seed = [](github::Endpoint endpoint, const std::string& body) {
    return static_cast<char>(endpoint) + body;
  };
  return {seed(runner, of_runner),
          seed(runners, R"({"total_count": 1, "runners": [)" + of_runner + "]}"),
          seed(job, of_job),
          seed(jobs, R"({"jobs": [)" + of_job + "]}"),
          seed(run, of_run),
          seed(runs, R"({"workflow_runs": [)" + of_run + "]}"),
          seed(repos, "[" + json::serialize(sim::shape(world, world.repo("app"))) + "]"),
          seed(groups, R"({"runner_groups": [)" + json::serialize(sim::shape(world, world.groups.at(1))) + "]}"),
          seed(downloads, R"([{"filename": "actions-runner-linux-x64-2.319.0.tar.gz"}])"),
          seed(release, R"({"tag_name": "v2.319.0", "message": "rate limit"})"),
          seed(deprecation, R"({"runtime_deprecates_at": "2026-01-01T00:00:00Z"})"),
          seed(annotations, R"([{"message": "a"}])"),
          seed(installations, R"([{"id": 1, "account": {"login": "acme"}}])"),
          seed(access_token, R"({"token": "ghs_a", "expires_at": "2026-01-01T00:00:00Z"})")};
}

// Each line is a header of a page, a redirect and a rate limit.
void headers(const std::string& input) {
  http::Response response{0, {}, R"([{"id": 1, "full_name": "a/b"}])"};
  for (const std::string& line : split(input, '\n'))
    response.headers.emplace_back(line.substr(0, line.find(':')), line.substr(line.find(':') + 1));
  for (const int status : {200, 301, 429}) {
    response.status = status;
    github::Fetch fetch(access, github::Endpoint::repos, {"/x"}, {});
    if (!fetch.take(response)) {
      require(http::parse_url(fetch.request().url).value().origin == http::Origin{true, {"ghes.test", "443"}},
              "the token stays on its origin");
    }
    github::Budget budget({}, true);
    budget.on_send(now);
    budget.on_result(github::Priority::deadline, response, github::clock_lead({}, response, now, now), now, now);
    require(budget.ready_at(github::Priority::runners, now) <= now + 62min, "no header stops the reading for long");
    github::token_expiry(response, now);
  }
}

void duration(const std::string& input) {
  if (const auto parsed = parse_duration(input)) {
    require(parse_duration(fmt::format("{}s{}ms", *parsed / 1s, (*parsed % 1s).count())) == parsed, "it reads back");
    describe(*parsed);
  }
  for (const auto& time : {parse_iso_time(input), parse_http_date(input)}) {
    if (time) require(!iso_time(*time).empty() && !readable_time(*time).empty(), "a time that was read can be shown");
  }
}

void version(const std::string& input) {
  for (const auto& parsed : {fleet::parse_version(input), fleet::version_after(input, "version ")}) {
    if (parsed) require(fleet::parse_version(parsed->text()) == parsed, "it reads back");
  }
  github::decode_log(input);
}

void url(const std::string& input) {
  if (const auto link = github::parse_run_link(input))
    require(link->focus.run > 0 || link->focus.job > 0, "a link names a run or a job");
  http::parse_address(input);
  if (const auto proxy = http::parse_proxy(input.substr(0, input.find('\n')), input))
    proxy->carries({true, {"10.0.0.1", "443"}});
}

void annotation(const std::string& input) {
  const std::vector<judge::Annotation> annotations{{std::string(input)}};
  const judge::FailedStep step{std::string(input.substr(0, input.find('\n')))};
  judge::Evidence evidence{"failure", true, step.name, judge::read_annotations(&annotations, step, true, {})};
  evidence.clues.log = judge::read_log(judge::end_of_step(input, step), step, {});
  judge::judge(evidence, {});
  const std::string shown = shorten(printable(input), 40);
  require(shown.size() <= 40 && printable(shown) == shown, "what is shown is short and harmless");
  require(json::parse(json::serialize(json::value(shown))) == json::value(shown), "and it is UTF-8");
}

void webhook(const std::string& input) {
  core::Monitor monitor({.github = {.credential = {"t0ken"}}, .policy = {.repos = {"acme/app"}}}, {}, now, 1);
  const char* type = input.starts_with('p') ? "application/x-www-form-urlencoded" : "application/json";
  const http::Headers headers{{"X-GitHub-Event", "workflow_job"},
                              {"Content-Type", type},
                              {"X-Hub-Signature-256", crypto::signature("s", input)}};
  web::WebhookCounts counts;
  if (web::receive_webhook({"POST", "/webhook", headers, input}, "s", monitor, counts, now).status == 202)
    monitor.advance(now);
}

Seeds webhooks() {
  sim::World world(now);
  sim::Job& job = world.queue({"gpu"});
  const auto event = [&] { return json::serialize(sim::workflow_job_event(world, job)); };
  Seeds seeds{event(), "payload=" + http::encode_path(event())};
  world.start(job, world.add_pod("gpu"));
  seeds.push_back(event());
  world.finish(job, "failure");
  seeds.push_back(event());
  return seeds;
}

void configuration(const std::string& input) {
  static const test::Folder folder;
  folder.write("github-token", "t0ken");
  folder.write("slack-url", "https://hook.test/");
  try {
    const config::Config loaded = config::load({.file = folder.write("rw.yaml", input)}, [](std::string_view name) {
      return name == "GITHUB_TOKEN" ? "t0ken" : "";
    });
    core::Monitor(loaded.monitor, {}, now, 1).advance(now);
  } catch (const config::Error& error) {
    require(contains(error.what(), "rw.yaml"), "an error names the file");
  }
}

Seeds configurations() {
  return {test::read_file(SOURCE_DIR "/config/runnerwatch.example.yaml"),
          "watch: [{org: a, repos: {include: x}, repo_runners: true}, {repo: b/c}, {user: d}, {enterprise: e}]",
          R"(watch: [{repo: a/b}]
pools: [{name: a, labels: &l [x], scope: a, min_online: 1, queue_wait: 1h,
  off_hours: [{days: [sat], from: '8:00', to: '9:00', timezone: UTC}]}, {name: b, labels: *l}])",
          R"(watch: [{org: a}]
alerts: {receivers: [{name: a, exec: {command: [x]}, match: {kind: queue_starved}},
  {name: b, alertmanager: {urls: ['http://h']}}, {name: c, webhook: {url: 'http://h'}}]})",
          R"(watch: [{org: a}]
github: {budget: 0.5, api_url: 'https://h/v3'}
http: {listen: ':1'}
detect: {latest_version: 1.2.3})"};
}

void status_page(const std::string& input) {
  fleet::StatusPage page;
  core::observe_status_page(page, http::Response{200, {}, input}, now);
  require(page.error.empty() == (page.read_at == now), "it is either read or refused");
}

// "METHOD PATH", then the body.
void request(const std::string& input) {
  const test::Folder folder;
  test::Scenario scenario;
  scenario.state_file = folder / "state.db";
  scenario.run_for({});
  const std::string line = input.substr(0, input.find('\n'));
  const http::Response response =
      scenario.ask(line.substr(0, line.find(' ')), line.substr(line.find(' ') + 1), input.substr(line.size()));
  if (http::header(response.headers, "Content-Type") == "application/json") json::parse(response.body);
}

// The whole core, on replies that are well-formed and wrong.
void monitor(const std::string& input) {
  const std::uint64_t seed = std::hash<std::string>()(input);
  test::Scenario scenario;
  scenario.options.policy.detect = {.offline_after = 1min, .queue_wait = 1min, .blind_after = 1min};
  chaos::Churn churn(scenario, seed);
  chaos::tamper_with_replies(scenario, seed, 1 + seed % 3);
  churn.run_for(15min);
  json::parse(scenario.get("/api/v1/status"));
  scenario.get("/metrics");
}

}  // namespace

std::vector<Target> targets() {
  std::vector<Target> all{
      {"replies", reply, replies()},
      {"headers",
       headers,
       {"Link:<https://ghes.test/a?page=2>; rel=\"next\", </b>; rel=last\nLocation:../c\nETag:W/\"a\"",
        "X-RateLimit-Limit:5000\nX-RateLimit-Remaining:0\nX-RateLimit-Reset:1800000100\nRetry-After:60",
        "Date:Mon, 02 Mar 2026 09:00:00 GMT\nGitHub-Authentication-Token-Expiration:2026-12-25 09:00:00 -0700"}},
      {"durations", duration, {"1h30m", "7d500ms", "2026-03-02T09:00:00.5+01:00", "Mon, 02 Mar 2026 09:00:00 GMT"}},
      {"versions", version, {"v2.319.0", "2026-03-02T09:00:00Z Current runner version: '2.336.0'\n"}},
      {"urls",
       url,
       {"<https://github.com/a/b/actions/runs/1/attempts/2/job/3?pr=4#step>", "h/a/b/pull/1/checks?check_run_id=2",
        "http://me:p%40ss@proxy:3128\n,.corp,10.0.0.0/8,[::1]"}},
      {"annotations", annotation, {sim::said::lost, sim::said::outdated, sim::said::disk_full + "\n\x1b\u202e"}},
      {"webhooks", webhook, webhooks()},
      {"configuration", configuration, configurations()},
      {"requests",
       request,
       {"POST /api/v1/silences\n{\"for\": \"2h\", \"reason\": \"x\", \"kind\": \"queue_starved\", \"runner\": \"a*\"}",
        "GET /api/v1/history/jobs?since=7d&after=1-2", "DELETE /api/v1/silences/abc",
        "GET /api/v1/runners?q=a&state=idle&limit=1&after=6120", "GET /api/v1/jobs?q=a&status=queued&after=1-2",
        "GET /api/v1/incidents/abc", "GET /api/v1/pool?scope=acme&name=gpu&since=7d",
        "GET /api/v1/report?since=7d&days=1", "GET /api/v1/lost-jobs?since=1d&repo=a/*", "GET /page/dom.js",
        "POST /api/v1/silences\n{\"for\": \"2h\", \"from\": \"12h\", \"reason\": \"x\", \"pool\": \"gpu\"}"}},
      {"status-page", status_page, {sim::StatusPage().answer({}).body}},
      {"monitor", monitor, {"a"}}};
  std::ranges::move(targets_of_machines(), std::back_inserter(all));
  return all;
}

}  // namespace runnerwatch::fuzz

#include "config/config.h"

#include <map>
#include <regex>
#include <set>

#include "base/text.h"
#include "loopback/system.h"
#include "support/catch.h"

namespace runnerwatch::test {
namespace {

struct Setup {
  config::Config load(const std::string& yaml) {
    flags.file = folder.write("rw.yaml", yaml);
    return config::load(flags, [&](const char* name) { return environment[name]; });
  }

  // From the file's name on.
  std::string error(const std::string& yaml) {
    try {
      load(yaml);
      return "no error";
    } catch (const config::Error& failure) {
      return std::regex_replace(failure.what(), std::regex(folder / ""), "");
    }
  }

  Folder folder;
  config::Flags flags;
  std::map<std::string, std::string> environment{{"GITHUB_TOKEN", "from-environment"}, {"HOME", "/home/ci"}};
};

const std::string watch = "watch: [{org: acme}]\n";

std::string slack_url(const config::Config& config) {
  return std::get<notify::SlackOptions>(config.monitor.receivers.at(0).kind).webhook_url;
}

}  // namespace

TEST_CASE_METHOD(Setup, "the example loads, also with every commented key switched on, and shows the true defaults") {
  folder.write("github-token", "from-file\n");
  folder.write("slack-url", "https://hooks.slack.test/x\n");
  for (const char* secret : {"hook-secret", "slack-token", "pagerduty-key", "write-token"}) folder.write(secret, "s");
  for (const char* secret : {"ping-url", "teams-url"}) folder.write(secret, "https://ping.test/x");
  const std::string example = read_file(SOURCE_DIR "/config/runnerwatch.example.yaml");
  CHECK(load(example).monitor.github.credential.token == "from-file");

  const core::Options all =
      load(std::regex_replace(example, std::regex("(\n *)# (?!ca_file|app)( *(- )?[a-z_]+: )"), "$1$2")).monitor;
  std::set<std::size_t> kinds;
  for (const notify::ReceiverOptions& receiver : all.receivers) kinds.insert(receiver.kind.index());
  CHECK(kinds.size() == std::variant_size_v<notify::ReceiverOptions::Kind>);
  CHECK(all.heartbeat_url == "https://ping.test/x");
  CHECK(all.receivers[0].route.pools == Names{"gpu*"});
  CHECK(all.policy.pools.size() == 1);
  CHECK(all.policy.detect == fleet::Thresholds{});
  CHECK(all.timing == alert::Timing{});
}

TEST_CASE_METHOD(Setup, "the operator's causes are checked, and bounded in number") {
  const auto with = [&](const std::string& entries) { return error(watch + "causes: [" + entries + "]"); };
  const std::string sound = "{name: licence, contains: FLEXlm, blame: external},";
  CHECK(load(watch + "causes: [" + sound + "]").monitor.policy.causes.at(0).blame == judge::Blame::external);
  CHECK(with("{name: disk_full, contains: quota hit, blame: infrastructure}") == "no error");
  CHECK_CONTAINS(with("{name: disk_full, contains: quota hit, blame: job}"), "already has the blame infrastructure");
  CHECK_CONTAINS(with(sound + "{name: licence, contains: other, blame: job}"), "already has the blame external");
  CHECK_CONTAINS(with("{name: a b, contains: abc, blame: job}"), "causes[0].name");
  CHECK_CONTAINS(with("{name: a, contains: e, blame: job}"), "too short");
  CHECK_CONTAINS(with("{name: a, contains: abc, blame: me}"), "write infrastructure");
  CHECK_CONTAINS(with("{name: a, blame: job}"), "needs contains");
  CHECK_CONTAINS(with(join(Names(51, sound), "")), "50");
}

TEST_CASE_METHOD(Setup, "every key reaches its option") {
  const config::Config config = load(watch + R"(
github: {api_url: "https://GHES.test/api/v3/", budget: 0.5, max_requests_per_minute: "60"}
poll: {interval: 1s}
detect: {offline_after: 2s, queue_wait: 3s, busy_wait: 1h, blind_after: 4s, failure_window: 5s, forget_after: 6s, latest_version: 2.1.0,
         versions_behind: 7, lost_share: 0.25, lost_share_critical: 0.5}
alerts: {group_wait: 8s, update_every: 9s, resolve_after: 10s, repeat: 1h30m}
http: {listen: "[::1]:99"}
state_dir: /srv/state
)");
  CHECK(config.monitor.github.api_url == "https://ghes.test/api/v3");
  CHECK(config.monitor.policy.web_url == "https://ghes.test");
  CHECK(config.monitor.github.budget == 0.5);
  CHECK(config.monitor.github.max_requests_per_minute == 60);
  CHECK(config.monitor.policy.interval == 1s);
  CHECK(config.monitor.policy.detect ==
        fleet::Thresholds{2s, 3s, 1h, 4s, 5s, 6s, fleet::Version{2, 1, 0}, 7, 0.25, 0.5});
  CHECK(config.monitor.timing == alert::Timing{8s, 9s, 10s, 90min});
  CHECK(config.listen.text() == "[::1]:99");
  CHECK(config.state_dir == "/srv/state");
}

TEST_CASE_METHOD(Setup, "a pool starts from the detect keys, wherever they stand in the file") {
  const fleet::PoolRule rule = load(watch + R"(
pools:
  - name: gpu
    labels: GPU
    runners: "dgx-*"
    scope: ACME
    ephemeral: yes
    min_online: 3
    queue_wait: 2h
    disable: [runner_stuck]
    off_hours: [{days: [Sat, sunday], from: "8:30", to: "24:00", timezone: Europe/Berlin}]
detect: {offline_after: 1m, disable: [runner_flapping], ignore_labels: ["BuildJet-*"]}
)")
                                   .monitor.policy.pools.at(0);
  CHECK(std::tuple(rule.labels.joined(), rule.runners, rule.scope, rule.ephemeral, rule.min_online) ==
        std::tuple("gpu", "dgx-*", "acme", true, 3U));
  CHECK(rule.detect == fleet::Thresholds{.offline_after = 1min,
                                         .queue_wait = 2h,
                                         .disable = {"runner_flapping", "runner_stuck"},
                                         .ignore_labels = {"buildjet-*"}});
  const fleet::OffHours& hours = rule.off_hours.at(0);
  CHECK(std::tuple(hours.days.to_ulong(), hours.from, hours.to, hours.timezone) ==
        std::tuple(0b1100000U, 510min, 24h, "Europe/Berlin"));
}

TEST_CASE_METHOD(Setup, "flags override the file, and the environment fills its gaps") {
  flags.repos = {"Other/Widgets"};
  environment["SLACK_WEBHOOK_URL"] = "https://hooks.slack.test/env";
  const config::Config config = load(watch);
  CHECK(config.monitor.policy.watched() == Names{"other/widgets"});
  CHECK(config.monitor.policy.web_url == "https://github.com");
  CHECK(config.state_dir == "/home/ci/.local/state/runnerwatch");
  CHECK(slack_url(config) == "https://hooks.slack.test/env");
  CHECK(slack_url(load("alerts: {receivers: [{name: a, slack: {webhook_url: 'https://file.test'}}]}")) ==
        "https://file.test");
}

TEST_CASE_METHOD(Setup, "systemd's credentials come before files beside the configuration") {
  const Folder credentials;
  environment["CREDENTIALS_DIRECTORY"] = credentials / "";
  folder.write("token", "beside");
  CHECK(load(watch + "github: {token_file: token}").monitor.github.credential.token == "beside");
  credentials.write("token", "credential");
  CHECK(load(watch + "github: {token_file: token}").monitor.github.credential.token == "credential");
}

TEST_CASE_METHOD(Setup, "files saved on Windows give the same result") {
  folder.write("token", "\xEF\xBB\xBFsecret\r\n");
  const config::Config config = load("\xEF\xBB\xBFwatch:\r\n  - org: ACME\r\ngithub:\r\n  token_file: token\r\n");
  CHECK(config.monitor.policy.orgs == Names{"acme"});
  CHECK(config.monitor.github.credential.token == "secret");
}

TEST_CASE_METHOD(Setup, "names and values as people type them give the same result") {
  const core::Options options = load(R"(
watch: [{org: Acme/, repos: {include: [App/, web.git]}}, {repo: "Other/Widgets.git"}, {repo: other/tools/}, {enterprise: Corp/}]
github: {budget: "0.5", api_url: "HTTPS://ghes.test/api/v3//"}
pools: [{name: a, labels: &l [x], scope: acme/, ephemeral: tRue, min_online: '3', queue_wait: 1H 30M}, {name: b, labels: *l}]
)")
                                    .monitor;
  CHECK(options.policy.watched() == Names{"acme", "enterprises/corp", "other/tools", "other/widgets"});
  CHECK(std::pair(options.github.budget, options.github.api_url) ==
        std::pair(0.5, std::string("https://ghes.test/api/v3")));
  CHECK(options.policy.repo_rules.at("acme").include == Names{"app", "web"});
  const fleet::PoolRule& rule = options.policy.pools.at(0);
  CHECK(std::tuple(rule.scope, rule.ephemeral, rule.min_online, rule.detect.queue_wait) ==
        std::tuple("acme", true, 3U, 90min));
  CHECK(options.policy.pools.at(1).labels == rule.labels);
}

TEST_CASE_METHOD(Setup, "what an editor or a chat program did to a file is named") {
  CHECK_CONTAINS(error("watch:\r  - org: acme\rpoll:\r  interval: 1s\r"), "CR alone");
  CHECK_CONTAINS(error("watch:\n\u00a0\u00a0- org: acme\n"), "non-breaking");
  CHECK_CONTAINS(error("```yaml\n" + watch + "```\n"), "remove the ``` lines");
  CHECK_CONTAINS(error(watch + "pools: [{name: a, labels: [“gpu”]}]"), "curly quotes");
  CHECK_CONTAINS(error(watch + "detect: &d {queue_wait: 1h}\npools: [{<<: *d, name: a, labels: x}]"), "merge key");
  CHECK_CONTAINS(error("watch: [{org: a, repos: {include: 'https://github.com/a/b'}}]"), "this is a URL");
  CHECK_CONTAINS(error("watch: [{org: a, repos: {exclude: 'b, c'}}]"), "write several as a list");
  folder.write("env", "GITHUB_TOKEN=ghp_a");
  CHECK_CONTAINS(error(watch + "github: {token_file: env}"), "a variable's name");
  CHECK_CONTAINS(error("watch: [{repo: 'git@github.com:acme/app.git'}]"), "this is a URL");
}

TEST_CASE_METHOD(Setup, "a secret that is pasted into the wrong place is not repeated") {
  const std::string secret = "Zx81Qw0rTy5uIoP2aSd7FgHjK3lMnB6vC9eR";
  const std::string yaml =
      GENERATE("watch: [{org: ghp_@}]", "watch: [{repo: ghp_@}]", "github: {token_file: @}", "github: {ghp_@}",
               "poll: {interval: ghp_@}", "pools: [{name: a, labels: x, scope: @}]\nwatch: [{org: a}]",
               "alerts: {receivers: [{name: a, slack: {webhook_url https://hooks.slack.test/T/B/@}}]}");
  const std::string message = error(std::regex_replace(yaml, std::regex("@"), secret));
  CHECK_CONTAINS(message, "***");
  CHECK_LACKS(lower(message), lower(secret.substr(0, 6)));
  CHECK_CONTAINS(error(watch + "alerts: {heartbeat_url_file: 01234567-89ab-4cde-8f01-23456789abcd}"), "can't read ***");
}

TEST_CASE_METHOD(Setup, "a bad file is refused with its line, its key and the remedy") {
  using Row = std::pair<std::string, std::string>;
  const auto [yaml, message] = GENERATE(
      Row{"detect:\n  ofline_after: 5m", "rw.yaml:3: detect.ofline_after: unknown key; did you mean offline_after?"},
      Row{"Poll: {}", "rw.yaml:2: Poll: unknown key; did you mean poll?"},
      Row{"http: {colour: red}", "rw.yaml:2: http.colour: unknown key; the keys here are listen"},
      Row{"http: {external_url: rw.test}", "http.external_url: not the address of the status page"},
      Row{"state_dir: ~/rw", "rw.yaml:2: state_dir: only a shell knows ~; write the whole path"},
      Row{"github: {token_file: ~/token}", "github.token_file: only a shell knows ~"},
      Row{"watch: []", "rw.yaml:2: watch: duplicate key; keep only one"},
      Row{"poll: {interval: 10}", "rw.yaml:2: poll.interval: \"10\" has no unit; write 10s, 10m or 10h"},
      Row{"poll: {interval: 0s}", "poll.interval: \"0s\" is too short"},
      Row{"poll:\n  interval:\nhttp: {}", "rw.yaml:3: poll.interval: has no value"},
      Row{"poll: 30s", "rw.yaml:2: poll: expected keys with values"},
      Row{"poll:\n\tinterval: 1s", "indent with spaces"}, Row{"poll: [", "not valid YAML"},
      Row{"state_dir: \"/srv\nalerts: {}\n",
          "rw.yaml:2: not valid YAML; a quote on or after this line is never closed"},
      Row{"pools: [{name: a, runners: *-gpu}]", "starts with * in quotes"},
      Row{"poll:\n  interval:30s", "a space after the colon"}, Row{"poll: {interval: 3651d}", "up to 3650d"},
      Row{"---\npoll: {}", "a second YAML document"},
      Row{"github: {budget: 80}", "github.budget: \"80\" is not a share"},
      Row{"github: {budget: .nan}", "is not a share"}, Row{"github: {api_url: 'http://ghes.test'}", "loopback only"},
      Row{"github: {token_file: absent}", "github.token_file: can't read absent: No such file or directory"},
      Row{"github: {token_file: .}", "Is a directory"},
      Row{"github: {ca_file: rw.yaml}", "github.ca_file: can't read certificates"},
      Row{"github: {app: {id: 1, private_key_file: rw.yaml}}", "private_key_file: not an RSA private key"},
      Row{"github: {webhook: {listen: '127.0.0.1:1'}}", "github.webhook: needs secret_file"},
      Row{"detect: {disable: [flapping]}", "detect.disable[0]: \"flapping\" is not a kind of incident"},
      Row{"pools: [{name: a}]", "pools[0]: needs labels, or runners"},
      Row{"pools: [{name: a, labels: 'x, y'}]", "write them as a list"},
      Row{"pools: [{name: a, labels: [x], scope: acne}]", "pools[0].scope: acne is not watched"},
      Row{"pools: [{name: a, labels: [x]}, {name: A, labels: [y]}]", "pools[1].name: another pool"},
      Row{"pools: [{name: a, labels: [x], disable: [monitor_blind]}]", "about a whole scope"},
      Row{"pools: [{name: a, labels: [x], off_hours: [{days: [sat], timezone: Berlin}]}]", "not a known time zone"},
      Row{"pools: [{name: a, labels: [x], off_hours: [{from: '25:00'}]}]", "is not a time of day"},
      Row{"pools: [{name: a, labels: [x], off_hours: [{days: [mon-fri]}]}]", "is not a day"},
      Row{"http: {listen: 10471}", "write HOST:PORT"},
      Row{"alerts: {receivers: [{name: a}]}", "alerts.receivers[0]: needs exactly one of slack, teams, webhook"},
      Row{"alerts: {receivers: [{name: a, slack: {webhook_url: 'https://a.test', operators: U1}}]}",
          "buttons need a bot"},
      Row{"alerts: {receivers: [{name: a, alertmanager: {urls: 'https://a.test'}, summary: weekly}]}",
          "a summary is no alert"},
      Row{"alerts: {receivers: [{name: a, exec: {command: a}, match: {owner: ml}}]}",
          "no entry of pools has the owner"},
      Row{"http: {auth: {proxy: {user_header: X-Email}}}", "needs user_header and secret_file"},
      Row{"actions: {rerun: {}}", "needs token_file or app"},
      Row{"alerts: {receivers: [{name: a, slack: {channel: ci}}]}", "slack: needs token_file"},
      Row{"alerts: {receivers: [{name: a, slack: {channel: ci, webhook_url: 'http://h'}}]}", "or else token_file"},
      Row{"alerts: {receivers: [{name: a, alertmanager: {}}]}", "needs urls"},
      Row{"alerts: {receivers: [{name: a, exec: {command: rm -r x}}]}", "no shell splits this"},
      Row{"alerts: {receivers: [{name: a, exec: {command: []}}]}", "needs a command"},
      Row{"alerts: {receivers: [{name: a, exec: {command: x}, match: {kind: fire}}]}", "is not a kind of incident"},
      Row{"alerts:\n receivers:\n - {name: a, webhook: {url: 'http://h'}}\n - {name: a, webhook: {url: 'http://h'}}",
          "rw.yaml:5: alerts.receivers[1].name: another receiver has this name"});
  CHECK_CONTAINS(error(watch + yaml), message);
}

TEST_CASE_METHOD(Setup, "what to watch and a token are required") {
  CHECK_CONTAINS(error(""), "nothing to watch");
  CHECK_CONTAINS(error("watch: [{org: 'https://github.com/acme'}]"), "this is a URL; write just the name");
  CHECK_CONTAINS(error("watch: [{org: acme.}]"), "is not an organisation");
  CHECK_CONTAINS(error("watch: [{repo: widgets}]"), "write OWNER/NAME");
  folder.write("t", "token");
  CHECK_CONTAINS(error("watch: [{org: a}, {repo: a/b, token_file: t}]"), "a/b belongs to the entry for a");
  CHECK_CONTAINS(error("watch: [{org: a, user: b}]"), "needs one of org, repo, user and enterprise");
  environment.clear();
  CHECK_CONTAINS(error(watch), "no GitHub token");
}

TEST_CASE_METHOD(Setup, "each entry of watch has its own credential and choice of repositories") {
  environment.clear();
  folder.write("a", "token-a");
  folder.write("b", "token-b");
  const core::Options options = load(R"(
watch:
  - {org: Acme, token_file: a, repos: {include: ["svc-*"], exclude: old}, repo_runners: false}
  - {enterprise: corp, token_file: b}
  - {user: octocat, token_file: b}
)")
                                    .monitor;
  CHECK(options.policy.watched() == Names{"acme", "octocat", "enterprises/corp"});
  CHECK(options.github.credential_of("acme").token == "token-a");
  CHECK(options.github.credential_of("enterprises/corp").token == "token-b");
  CHECK(options.policy.repo_rules.at("acme").exclude == Names{"old"});
  CHECK(options.policy.reads_own_runners("acme") == false);
  CHECK(options.policy.reads_own_runners("octocat") == true);
}

TEST_CASE_METHOD(Setup, "links go to the site that belongs to the API") {
  CHECK(load(watch).monitor.policy.web_url == "https://github.com");
  CHECK(load(watch + "github: {api_url: 'https://api.corp.ghe.com'}").monitor.policy.web_url == "https://corp.ghe.com");
}

TEST_CASE_METHOD(Setup, "NO_PROXY takes names, their subdomains, ports and ranges") {
  environment["https_proxy"] = "proxy.test:3128";
  environment["NO_PROXY"] = ".Corp.test, ghes.test:8443,10.0.0.0/8";
  const http::Proxy proxy = load(watch).proxy.value();
  const auto carries = [&](const std::string& url) { return proxy.carries(http::parse_url(url)->origin); };
  for (const char* url : {"https://notcorp.test", "https://ghes.test", "https://11.0.0.1"}) CHECK(carries(url));
  for (const char* url : {"https://corp.test", "https://a.corp.test", "https://ghes.test:8443", "https://10.9.9.9"})
    CHECK_FALSE(carries(url));
}

TEST_CASE_METHOD(Setup, "no error repeats a secret") {
  folder.write("two-lines", "s3cret\nmore");
  const std::string yaml = GENERATE("github: {token: s3cret}", "github: {token_file: ghp_s3cret}",
                                    "github: {token_file: two-lines}", "github: {api_url: 'https://me:s3cret@host'}",
                                    "alerts: {receivers: [{name: a, slack: {webhook_url: hooks.slack.test/s3cret}}]}",
                                    "alerts: {receivers: [{name: a, slack: {webhook_url_file: 'https://h/s3cret'}}]}");
  CHECK_CONTAINS(error(watch + yaml), "rw.yaml:2");
  CHECK_LACKS(error(watch + yaml), "s3cret");
}

}  // namespace runnerwatch::test

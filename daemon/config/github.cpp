#include <fmt/format.h>

#include "config/sections.h"
#include "crypto/crypto.h"

// The keys that say what to read and how to get in: `github` and `watch`.
namespace runnerwatch::config {
namespace {

github::App read_app(const Setting& section) {
  section.expect_keys({"id", "private_key_file"});
  const auto id = section.find("id");
  const auto key = section.find("private_key_file");
  if (!id || !key) section.fail("needs id and private_key_file, both from the App's settings page");
  github::App app{id->as(values::token), key->secret()};
  if (section.reads_secrets() && !crypto::is_rsa_private_key(app.private_key))
    key->fail("not an RSA private key in PEM format without a password; use the .pem file that GitHub generated");
  return app;
}

void read_webhook(const Setting& section, Config& config) {
  section.expect_keys({"listen", "secret_file"});
  const auto secret = section.find("secret_file");
  if (!secret) section.fail("needs secret_file, since anyone could otherwise send it events");
  config.webhook_secret = secret->secret();
  config.monitor.github.expects_webhooks = true;
  config.webhook_listen = {"0.0.0.0", "10472"};
  section.read("listen", config.webhook_listen, values::listen_address);
}

std::optional<bool> own_runners_choice(const std::string& text) {
  if (lower(text) == "auto") return std::nullopt;
  try {
    return values::flag(text);
  } catch (const BadValue&) {
    throw BadValue(fmt::format("\"{}\" is not auto, true or false", shorten(text, 80)));
  }
}

fleet::RepoRule read_repo_rule(const Setting& entry) {
  fleet::RepoRule rule;
  // A user has no other runners.
  if (entry.find("user")) rule.own_runners = true;
  entry.read("repo_runners", rule.own_runners, own_runners_choice);
  if (const auto repos = entry.find("repos")) {
    repos->expect_keys({"include", "exclude"});
    repos->append("include", rule.include, values::repo_pattern);
    repos->append("exclude", rule.exclude, values::repo_pattern);
  }
  return rule;
}

// `seen` has each earlier entry's name and key.
std::string read_watched(const Setting& entry, fleet::Policy& policy, std::map<std::string, std::string_view>& seen) {
  struct Kind {
    const char* key;
    std::string (*parse)(const std::string&);
    std::vector<std::string>* names;
  };
  const std::array<Kind, 4> kinds{{{"org", values::org, &policy.orgs},
                                   {"repo", values::repo, &policy.repos},
                                   {"user", values::org, &policy.users},
                                   {"enterprise", values::enterprise, &policy.enterprises}}};
  const auto is_given = [&](const Kind& kind) { return entry.find(kind.key).has_value(); };
  if (std::ranges::count_if(kinds, is_given) != 1)
    entry.fail("needs one of org, repo, user and enterprise; start each entry with its own \"- \"");
  const Kind& kind = *std::ranges::find_if(kinds, is_given);
  std::string name = entry.find(kind.key)->as(kind.parse);
  const bool says_more =
      entry.find("repos") || entry.find("repo_runners") || entry.find("token_file") || entry.find("app");
  const auto [earlier, is_new] = seen.try_emplace(name, kind.key);
  if (!is_new && (says_more || earlier->second != kind.key))
    entry.fail(fmt::format("{} is watched by an earlier entry; make the two one", name));
  kind.names->push_back(name);
  return name;
}

}  // namespace

github::Credential read_credential(const Setting& section) {
  const auto file = section.find("token_file");
  const auto app = section.find("app");
  if (file && app) section.fail("has both token_file and app; keep one");
  if (app) return {.app = read_app(*app)};
  return {file ? file->token() : ""};
}

void read_github(const Setting& section, Config& config) {
  section.expect_keys(
      {"api_url", "token_file", "app", "ca_file", "budget", "max_requests_per_minute", "webhook", "status_url"});
  github::Options& options = config.monitor.github;
  section.read("api_url", options.api_url, values::api_url);
  section.read("status_url", options.status_url, values::status_url);
  section.read("max_requests_per_minute", options.max_requests_per_minute, values::positive_number);
  section.read("budget", options.budget, values::share);
  if (options.budget == 0) section.find("budget")->fail("0 would allow no request; write a share such as 0.8");
  options.credential = read_credential(section);
  if (const auto file = section.find("ca_file")) config.github_client.ca_file = file->certificates();
  if (const auto webhook = section.find("webhook")) read_webhook(*webhook, config);
}

void read_watch(const Setting& section, Config& config) {
  fleet::Policy& policy = config.monitor.policy;
  std::map<std::string, std::string_view> seen;
  for (const Setting& entry : section.items(10'000)) {
    entry.expect_keys({"org", "repo", "user", "enterprise", "repos", "repo_runners", "token_file", "app"});
    const std::string name = read_watched(entry, policy, seen);
    if (github::Credential own = read_credential(entry); own.given())
      config.monitor.github.own_credentials[name] = std::move(own);
    if (entry.find("org") || entry.find("user")) {
      policy.repo_rules.try_emplace(name, read_repo_rule(entry));
    } else if (entry.find("repos") || entry.find("repo_runners")) {
      entry.fail("repos and repo_runners are for an org or a user; remove them here");
    }
  }
}

}  // namespace runnerwatch::config

#include "config/config.h"

#include <fmt/format.h>

#include "config/sections.h"

namespace runnerwatch::config {
namespace {

namespace fs = std::filesystem;

void read_poll(const Setting& section, Config& config) {
  section.expect_keys({"interval"});
  section.read("interval", config.monitor.policy.interval, values::positive_duration);
}

void read_state_dir(const Setting& setting, Config& config) {
  config.state_dir = config.file.parent_path() / setting.path();
}

void read_keep_history(const Setting& setting, Config& config) {
  config.keep_history = setting.as(values::positive_duration);
}

void read_fill_history(const Setting& setting, Config& config) {
  config.monitor.policy.fill_history = setting.as(values::duration);
}

struct Section {
  std::string_view key;
  void (*read)(const Setting&, Config&);
  Purpose needed_up_to;
};

constexpr std::array<Section, 13> sections{{{"watch", read_watch, Purpose::explain},
                                            {"github", read_github, Purpose::explain},
                                            {"poll", read_poll, Purpose::explain},
                                            {"detect", read_detect, Purpose::explain},
                                            {"pools", read_pools, Purpose::explain},
                                            {"causes", read_causes, Purpose::explain},
                                            {"hosts", read_hosts, Purpose::explain},
                                            {"alerts", read_alerts, Purpose::replay},
                                            {"actions", read_actions, Purpose::replay},
                                            {"http", read_http, Purpose::ask_daemon},
                                            {"state_dir", read_state_dir, Purpose::ask_daemon},
                                            {"keep_history", read_keep_history, Purpose::watch},
                                            {"fill_history", read_fill_history, Purpose::watch}}};

template <typename Failure, typename Parse>
auto parse_from(std::string_view origin, const std::string& text, Parse parse) {
  try {
    return parse(std::string(trim(text)));
  } catch (const BadValue& error) {
    throw Failure(fmt::format("{}: {}", origin, error.what()));
  }
}

void apply(const Flags& flags, Config& config) {
  fleet::Policy& policy = config.monitor.policy;
  if (!flags.orgs.empty() || !flags.repos.empty()) {
    policy.orgs.clear();
    policy.repos.clear();
    policy.users.clear();
    policy.enterprises.clear();
  }
  for (const std::string& org : flags.orgs) policy.orgs.push_back(parse_from<FlagError>("--org", org, values::org));
  for (const std::string& repo : flags.repos)
    policy.repos.push_back(parse_from<FlagError>("--repo", repo, values::repo));
  if (flags.api_url)
    config.monitor.github.api_url = parse_from<FlagError>("--api-url", *flags.api_url, values::api_url);
  if (flags.listen) config.listen = parse_from<FlagError>("--listen", *flags.listen, values::listen_address);
  if (flags.state_dir) config.state_dir = *flags.state_dir;
  config.monitor.dry_run = flags.dry_run;
  config.debug = flags.debug;
  policy.fill_history = flags.dry_run ? Duration{} : std::min(policy.fill_history, config.keep_history);
}

fs::path default_state_dir(const Environment& environment) {
  if (const std::string given = environment("STATE_DIRECTORY"); !given.empty()) return given.substr(0, given.find(':'));
  if (const fs::path state = environment("XDG_STATE_HOME"); !state.empty()) return state / "runnerwatch";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".local/state/runnerwatch";
  return {};
}

void add_default_token(const Environment& environment, Config& config) {
  github::Credential& credential = config.monitor.github.credential;
  for (const char* variable : {"GITHUB_TOKEN", "GH_TOKEN"}) {
    if (!credential.given()) credential.token = parse_from<Error>(variable, environment(variable), values::token);
  }
}

void read_proxy(const Environment& environment, Config& config) {
  const auto either = [&](const char* name) {
    const std::string value(trim(environment(name)));
    return value.empty() ? std::string(trim(environment(lower(name).c_str()))) : value;
  };
  const std::string url = either("HTTPS_PROXY");
  if (url.empty()) return;
  config.github_client.proxy = config.prometheus_client.proxy = config.proxy =
      http::parse_proxy(url, either("NO_PROXY"));
  if (!config.proxy) {
    throw Error(
        "HTTPS_PROXY: not an HTTP proxy's address; write http://HOST:PORT, or http://USER:PASSWORD@HOST:PORT "
        "with any special character percent-encoded");
  }
}

void check_credentials(const Setting& root, Purpose purpose, github::Options& options, const fleet::Policy& policy) {
  for (const std::string& name : policy.watched()) {
    if (fleet::is_repository(name) && options.own_credentials.contains(name) &&
        policy.watches_account(fleet::owner_of(name))) {
      root.fail(
          fmt::format("{} belongs to the entry for {}, and goes by its credential; remove its own token_file or app",
                      name, fleet::owner_of(name)));
    }
    // A repository given by flag, as for `explain`, goes by the credential of its owner's entry.
    if (const auto* owners = find_in(options.own_credentials, fleet::owner_of(name)))
      options.own_credentials.try_emplace(name, *owners);
    const github::Credential& credential = options.credential_of(name);
    if (!credential.given())
      root.fail(
          fmt::format("no GitHub token; set GITHUB_TOKEN, or github.token_file or github.app in the configuration{}",
                      purpose == Purpose::explain ? "; or ask a daemon with --daemon" : ""));
    if (credential.app && fleet::is_enterprise(name))
      root.fail(
          fmt::format("an App can't read the runners of {}; give that entry a token_file with a classic token", name));
  }
}

// The command in a message must find this daemon, wherever on its machine it is pasted.
void address_commands_and_buttons(const Flags& flags, const Environment& environment, Config& config) {
  std::string locating;
  if (flags.file && config.file != default_file)
    locating += " --config " + shell_quoted(fs::absolute(config.file).string());
  if (flags.listen) locating += " --listen " + shell_quoted(config.listen.text());
  if (flags.state_dir && !flags.state_dir->empty())
    locating += " --state-dir " + shell_quoted(fs::absolute(config.state_dir).string());
  const bool is_the_service = config.state_dir == service_state_dir && !environment("STATE_DIRECTORY").empty();
  const text::CommandLine commands{is_the_service ? "sudo runnerwatch" : "runnerwatch", printable(locating)};
  config.monitor.commands = commands;
  const actions::Options& allowed = config.monitor.actions;
  for (notify::ReceiverOptions& receiver : config.monitor.receivers) {
    if (auto* teams = std::get_if<notify::TeamsOptions>(&receiver.kind)) teams->commands = commands;
    auto* slack = std::get_if<notify::SlackOptions>(&receiver.kind);
    if (!slack) continue;
    slack->commands = commands;
    slack->buttons = {receiver.name, allowed.rerun.has_value(), allowed.drain.has_value()};
  }
}

void add_default_receiver(const Environment& environment, Config& config) {
  if (const std::string url = environment("SLACK_WEBHOOK_URL");
      !trim(url).empty() && config.monitor.receivers.empty()) {
    config.monitor.receivers.push_back(
        {.name = "slack",
         .kind = notify::SlackOptions{parse_from<Error>("SLACK_WEBHOOK_URL", url, values::receiver_url)}});
  }
}

fs::path file_to_read(const Flags& flags) {
  if (flags.without_file) return {};
  if (flags.file && flags.file->empty()) throw FlagError("--config: the name is empty");
  if (flags.file) return *flags.file;
  // One that is there but can't be looked at must give an error, not be passed over.
  std::error_code ignored;
  return fs::status(default_file, ignored).type() == fs::file_type::not_found ? fs::path() : fs::path(default_file);
}

}  // namespace

Config load(const Flags& flags, const Environment& environment) {
  Config config{.file = file_to_read(flags)};
  const Document document{config.file, environment, flags.purpose != Purpose::replay, &config.named_files};
  const Setting root = read_root(document);
  std::vector<std::string_view> keys;
  std::ranges::transform(sections, std::back_inserter(keys), &Section::key);
  root.expect_keys(keys);
  for (const Section& section : sections) {
    if (flags.purpose > section.needed_up_to) continue;
    if (const auto setting = root.find(section.key)) section.read(*setting, config);
  }
  apply(flags, config);
  config.state_dir_is_default = config.state_dir.empty();
  if (config.state_dir_is_default) config.state_dir = default_state_dir(environment);
  if (flags.purpose == Purpose::ask_daemon) {
    config.admin_token = parse_from<Error>("RUNNERWATCH_TOKEN", environment("RUNNERWATCH_TOKEN"), values::token);
    config.user = environment(environment("SUDO_USER").empty() ? "USER" : "SUDO_USER");
    return config;
  }
  fleet::Policy& policy = config.monitor.policy;
  policy.web_url = values::web_url_for(config.monitor.github.api_url);
  if (flags.purpose == Purpose::replay) {
    // No key has been read, and none could sign.
    config.monitor.github.credential = config.monitor.actions.credential = {"unread"};
    config.monitor.github.own_credentials.clear();
    return config;
  }

  add_default_token(environment, config);
  read_proxy(environment, config);
  if (flags.purpose == Purpose::watch) {
    add_default_receiver(environment, config);
    read_login_secrets(root, config);
  }
  address_commands_and_buttons(flags, environment, config);

  if (policy.watched().empty()) {
    root.fail("nothing to watch; pass --org NAME or --repo OWNER/NAME, or list them under watch in the configuration");
  }
  for (auto* names : {&policy.orgs, &policy.repos, &policy.users, &policy.enterprises}) sort_unique(*names);
  check_credentials(root, flags.purpose, config.monitor.github, policy);
  return config;
}

}  // namespace runnerwatch::config

#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/new_app.h"
#include "cli/pool_suggestions.h"
#include "cli/questions.h"
#include "cli/read_once.h"
#include "cli/terminal.h"
#include "config/setting.h"
#include "net/server.h"

namespace runnerwatch::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* key_file = "github-app.pem";
constexpr const char* slack_file = "slack-url";
constexpr const char* alerts_to_slack = R"(
alerts:
  receivers:
    - name: slack
      slack: {webhook_url_file: slack-url}
      summary: weekly
)";

std::string contents_of(const fs::path& file) { return fs::is_regular_file(file) ? config::read_file(file) : ""; }

// The package puts the example in its place.
bool is_configured(const fs::path& file) {
  const std::string text = contents_of(file);
  const fs::path example =
      fs::read_symlink("/proc/self/exe").parent_path() / "../share/runnerwatch/runnerwatch.example.yaml";
  return !trim(text).empty() && text != contents_of(example);
}

// What was there is kept beside it.
void write_new(const fs::path& file, const std::string& text, mode_t mode) {
  if (fs::exists(file)) {
    std::string kept = file.string() + ".old";
    for (int number = 2; fs::exists(kept); ++number) kept = fmt::format("{}.old-{}", file.string(), number);
    fs::rename(file, kept);
    fmt::print("Kept the earlier one as {}.\n", kept);
  }
  const int made = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  const bool is_written = made >= 0 && fchmod(made, mode) == 0 &&
                          write(made, text.data(), text.size()) == std::ssize(text) && fsync(made) == 0;
  const std::string problem = std::strerror(errno);
  if (made >= 0) close(made);
  if (!is_written) throw Refusal(EX_CANTCREAT, fmt::format("can't write {}: {}", file.string(), problem));
  fmt::print("Wrote {}.\n", file.string());
}

std::vector<std::string> actions_asked_for(const Arguments& arguments) {
  std::vector<std::string> actions;
  if (!arguments.fields.contains("actions")) return actions;
  for (const std::string& word : split(lower(arguments.fields.at("actions")), ',')) {
    if (!holds(std::array{"rerun", "comment", "drain", "prune"}, actions.emplace_back(trim(word))))
      throw Refusal(EX_USAGE,
                    fmt::format("--actions: \"{}\" is not rerun, comment, drain or prune", shorten(word, 40)));
  }
  sort_unique(actions);
  return actions;
}

// Where GitHub is, and how it is reached, before there is a credential.
config::Config config_before_login(const Arguments& arguments) {
  const config::Flags flags{.orgs = {arguments.fields.at("org")},
                            .api_url = arguments.flags.api_url,
                            .listen = arguments.flags.listen,
                            .without_file = true,
                            .purpose = config::Purpose::explain};
  config::Config config = config::load(flags, [](const char* name) {
    const char* value = name == std::string_view("GITHUB_TOKEN") ? "none-yet" : std::getenv(name);
    return std::string(value ? value : "");
  });
  if (const std::string* authority = find_in(arguments.fields, "ca-file")) {
    if (!net::holds_certificates(*authority))
      throw Refusal(EX_USAGE, "--ca-file: can't read certificates from it; name a file in PEM format");
    config.github_client.ca_file = fs::absolute(*authority);
  }
  if (!arguments.flags.listen) config.listen.port = "0";
  return config;
}

// Empty for none.
std::string ask_for_slack(const char* given) {
  std::string url(trim(given ? given : ""));
  while (!http::parse_url(url)) {
    if (!url.empty()) complain("that is not an http or https URL; give all of it");
    url = ask_line(
        "Paste a Slack incoming webhook's URL (https://api.slack.com/messaging/webhooks), or press Enter for none:");
    if (url.empty()) break;
  }
  return url;
}

std::string first_configuration(const config::Config& way, const std::string& app_id,
                                const std::vector<std::string>& actions, bool has_slack) {
  const std::string app = fmt::format("  app: {{id: {}, private_key_file: {}}}\n", app_id, key_file);
  std::string text = fmt::format(
      "# runnerwatch.example.yaml, in /usr/share/runnerwatch, shows every key.\nwatch:\n  - org: {}\n\ngithub:\n{}  "
      "api_url: {}\n",
      yaml_text(way.monitor.policy.orgs.front()), app, yaml_text(way.monitor.github.api_url));
  if (!way.github_client.ca_file.empty()) text += fmt::format("  ca_file: {}\n", yaml_text(way.github_client.ca_file));
  if (has_slack) text += alerts_to_slack;
  if (!actions.empty()) text += "\nactions:\n  dry_run: false  # With true, it only records what it would do\n" + app;
  for (const std::string& action : actions) text += fmt::format("  {}: {{}}\n", action);
  return text;
}

// Returns the App's page.
std::string make_app_and_files(const Arguments& arguments, const config::Config& way, const fs::path& file) {
  const fs::path folder = file.parent_path();
  const std::vector<std::string> actions = actions_asked_for(arguments);
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  // GitHub gives the key only once.
  if (access(folder.c_str(), W_OK | X_OK) != 0)
    throw Refusal(EX_CANTCREAT,
                  fmt::format("can't write in {}; use sudo, or name another place with --config", folder.string()));
  if (trim(contents_of(folder / slack_file)).empty()) {
    if (const std::string url = ask_for_slack(std::getenv("SLACK_WEBHOOK_URL")); !url.empty())
      write_new(folder / slack_file, url + "\n", 0600);
  }
  const NewApp made = register_app(way, actions, way.listen);
  write_new(folder / key_file, made.app.private_key, 0600);
  write_new(file, first_configuration(way, made.app.id, actions, !trim(contents_of(folder / slack_file)).empty()),
            0644);
  return made.page;
}

void offer_replay(Arguments arguments, const std::string& org) {
  if (!ask_yes("\nShow what it would have sent last week? That costs a request for each run.")) return;
  std::string folder = fs::temp_directory_path() / "runnerwatch-XXXXXX";
  if (!mkdtemp(folder.data())) throw Refusal(EX_CANTCREAT, "can't make a temporary folder for the recording");
  arguments.operand = folder + "/week.jsonl.gz";
  arguments.flags.orgs = {org};
  if (record(arguments) == 0) replay_file(arguments);
}

// A first run may have been given none.
void add_missing_slack(const fs::path& file) {
  if (!config::can_append(file, "alerts") ||
      !ask_yes(fmt::format("{} has no receiver. Add Slack to it?", file.string())))
    return;
  const std::string url = ask_for_slack(std::getenv("SLACK_WEBHOOK_URL"));
  if (url.empty()) return;
  write_new(file.parent_path() / slack_file, url + "\n", 0600);
  if (!(std::ofstream(file, std::ios::app) << alerts_to_slack << std::flush))
    throw Refusal(EX_CANTCREAT, fmt::format("can't write {}", file.string()));
  fmt::print("Added it to {}.\n", file.string());
}

// Returns the App's page, if it has just been made.
std::string make_or_keep(const Arguments& arguments, const config::Config& way, const fs::path& file) {
  if (fs::is_directory(file))
    throw Refusal(EX_USAGE, fmt::format("--config: that is a folder; name a file, such as {}",
                                        (file / "runnerwatch.yaml").string()));
  const fs::path key = file.parent_path() / key_file;
  const bool has_configuration = is_configured(file);
  if (!has_configuration && trim(contents_of(key)).empty()) return make_app_and_files(arguments, way, file);
  if (ask_yes(fmt::format("{} exists. Start afresh with a new App, keeping the old files beside the new? No goes on "
                          "with what is there.",
                          (has_configuration ? file : key).string())))
    return make_app_and_files(arguments, way, file);
  if (!has_configuration)
    throw Refusal(EX_CANTCREAT, "that key has no configuration beside it; name the one that uses it with --config");
  fmt::print("The configuration stands, in place of --org and the other flags.\n");
  if (!actions_asked_for(arguments).empty())
    fmt::print(
        "To let it act, add an actions section to it as in the manual's actions.md. runnerwatch doctor then names the "
        "permissions to give the App on its page at GitHub.\n");
  add_missing_slack(file);
  return "";
}

int try_until_slack_works(const Arguments& written, const fs::path& slack) {
  int code = doctor(written);
  while (code != 0 && fs::exists(slack) &&
         ask_yes(fmt::format("\nIf it was Slack that failed: replace the URL in {}?", slack.string()))) {
    if (const std::string url = ask_for_slack(nullptr); !url.empty()) write_new(slack, url + "\n", 0600);
    code = doctor(written);
  }
  return code;
}

void print_next_steps(const fs::path& file, const std::string& pools) {
  if (!pools.empty())
    fmt::print(
        "\nThese pools are watched as they are. To give them an owner, a price or a min_online, add this to the "
        "configuration:\n\n{}",
        pools);
  const bool is_the_service = file == config::default_file;
  const std::string flag = is_the_service ? "" : " --config " + shell_quoted(file.string());
  fmt::print(
      "\nTo start watching:\n\n  {0}\n\nThen:\n\n  {1} console{2}\n  {1} ack ID{2}  # an alert's footer has the id\n  "
      "{1} report --summary{2}\n",
      is_the_service ? "sudo systemctl restart runnerwatch" : "runnerwatch run" + flag + " &",
      is_the_service ? "sudo runnerwatch" : "runnerwatch", flag);
}

int converse(const Arguments& arguments, boost::json::object& result) {
  const fs::path file = fs::absolute(arguments.flags.file.value_or(std::string(config::default_file)));
  const std::string page = make_or_keep(arguments, config_before_login(arguments), file);
  const Arguments written{.flags = {.file = file}, .send_test = true};
  const config::Config config = written.load(config::Purpose::watch);
  const auto& app = config.monitor.github.credential.app;
  result = {{"config", file.string()}, {"app_id", text_or_null(app ? app->id : "")}, {"ok", false}};
  await_installation(config, page);
  fmt::print("\n");
  if (const int code = try_until_slack_works(written, file.parent_path() / slack_file); code != 0) return code;
  result["ok"] = true;
  github::Activities activities;
  std::string pools;
  read_once(config, github::trial(activities), [&](const core::Monitor& monitor, Time now) {
    pools = suggested_pools(monitor.overview(now));
    return 0;
  });
  if (!config.monitor.policy.orgs.empty()) offer_replay(written, config.monitor.policy.orgs.front());
  print_next_steps(file, pools);
  return 0;
}

}  // namespace

int setup(const Arguments& arguments) try {
  // With --json, the conversation goes to standard error.
  const int output = dup(STDOUT_FILENO);
  if (output < 0) return fail(EX_CANTCREAT, "standard output is closed, and this has to tell you what to do");
  if (arguments.as_json) dup2(STDERR_FILENO, STDOUT_FILENO);
  boost::json::object result;
  const int code = converse(arguments, result);
  std::fflush(stdout);
  dup2(output, STDOUT_FILENO);
  close(output);
  if (arguments.as_json) print_json(result);
  return code;
} catch (const net::ListenError& error) {
  return fail(EX_UNAVAILABLE, error.what());
} catch (const config::BadValue& error) {
  return fail(EX_CANTCREAT, fmt::format("{}; use sudo, or name another place with --config", error.what()));
} catch (const fs::filesystem_error& error) {
  return fail(EX_CANTCREAT, fmt::format("can't use {}: {}", error.path1().string(), error.code().message()));
}

}  // namespace runnerwatch::cli

#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/new_app.h"
#include "cli/questions.h"
#include "cli/read_once.h"
#include "cli/terminal.h"
#include "config/setting.h"
#include "config/values.h"
#include "net/server.h"

namespace runnerwatch::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* key_file = "github-app.pem";
constexpr const char* slack_file = "slack-url";

std::string yaml_text(const std::string& text) { return boost::json::serialize(boost::json::string(text)); }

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
config::Config way_to_github(const Arguments& arguments) {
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
std::string ask_for_slack() {
  const char* given = std::getenv("SLACK_WEBHOOK_URL");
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
  if (has_slack)
    text += fmt::format(
        "\nalerts:\n  receivers:\n    - name: slack\n      slack: {{webhook_url_file: {}}}\n      summary: weekly\n",
        slack_file);
  if (!actions.empty()) text += "\nactions:\n" + app;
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
    if (const std::string url = ask_for_slack(); !url.empty()) write_new(folder / slack_file, url + "\n", 0600);
  }
  const NewApp made = register_app(way, actions, way.listen);
  write_new(folder / key_file, made.app.private_key, 0600);
  write_new(file, first_configuration(way, made.app.id, actions, !trim(contents_of(folder / slack_file)).empty()),
            0644);
  return made.page;
}

int suggest_pools(core::Monitor& monitor, Time now) {
  constexpr std::size_t most = 20;
  const fleet::Fleet& fleet = monitor.fleet();
  std::vector<std::string> entries;
  for (const auto& [name, pool] : monitor.overview(now).pools) {
    if (pool.runners.empty() || fleet.policy.rule_of(name) || entries.size() == most) continue;
    const auto labels = list_of(fleet::Labels::parse(name.name).names(), yaml_text);
    const std::string members = fleet.scale_sets.contains(name) ? "runners: " + yaml_text(name.name + "-*")
                                                                : fmt::format("labels: [{}]", join(labels, ", "));
    entries.push_back(printable(fmt::format("  - {{name: {}, {}}}  # {}", yaml_text(fleet::title_of(fleet, name)),
                                            members, count_of(pool.runners.size(), "runner"))));
  }
  // The first that matches wins, so those with more labels go first.
  std::ranges::stable_sort(entries, std::greater{},
                           [](const std::string& entry) { return std::ranges::count(entry, '"'); });
  if (!entries.empty())
    fmt::print(
        "\nThese pools are watched as they are. To give them an owner, a price or a min_online, add this to the "
        "configuration:\n\npools:\n{}\n",
        join(entries, "\n"));
  return 0;
}

void offer_replay(Arguments arguments, const std::string& org) {
  if (!ask_yes("\nShow what it would have sent last week? That costs a request for each run.")) return;
  std::string folder = fs::temp_directory_path() / "runnerwatch-XXXXXX";
  if (!mkdtemp(folder.data())) throw Refusal(EX_CANTCREAT, "can't make a temporary folder for the recording");
  arguments.operand = folder + "/week.jsonl.gz";
  arguments.flags.orgs = {org};
  if (record(arguments) == 0) replay_file(arguments);
  fs::remove_all(folder);
}

}  // namespace

int setup(const Arguments& arguments) try {
  const config::Config way = way_to_github(arguments);
  const fs::path file = fs::absolute(arguments.flags.file.value_or(std::string(config::default_file)));
  const bool has_key = !trim(contents_of(file.parent_path() / key_file)).empty();
  const bool is_new = !is_configured(file) && !has_key;
  const bool replaces =
      !is_new &&
      ask_yes(fmt::format("{} is set up already. Make a new App and configuration, keeping the old files beside them?",
                          file.parent_path().string()));
  if (!is_new && !replaces) fmt::print("Nothing is changed. Trying what is there.\n");
  const std::string page = is_new || replaces ? make_app_and_files(arguments, way, file) : "";

  const Arguments written{.flags = {.file = file}, .send_test = true};
  const config::Config config = written.load(config::Purpose::watch);
  await_installation(config, page);
  fmt::print("\n");
  if (const int code = doctor(written); code != 0) return code;
  github::Activities activities;
  read_once(config, github::trial(activities), suggest_pools);
  offer_replay(written, way.monitor.policy.orgs.front());
  if (file == config::default_file) {
    fmt::print(
        "\nTo start watching, and to open the console:\n\n  sudo systemctl restart runnerwatch\n  sudo runnerwatch "
        "console\n");
  } else {
    fmt::print(
        "\nTo start watching, and to open the console:\n\n  runnerwatch run --config {0} &\n  runnerwatch console "
        "--config {0}\n",
        shell_quoted(file.string()));
  }
  return 0;
} catch (const net::ListenError& error) {
  return fail(EX_UNAVAILABLE, error.what());
} catch (const config::BadValue& error) {
  return fail(EX_CANTCREAT, fmt::format("{}; use sudo, or name another place with --config", error.what()));
} catch (const fs::filesystem_error& error) {
  return fail(EX_CANTCREAT, fmt::format("can't use {}: {}", error.path1().string(), error.code().message()));
}

}  // namespace runnerwatch::cli

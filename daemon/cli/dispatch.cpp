#include <cstdlib>

#include <CLI/CLI.hpp>
#include <sysexits.h>

#include "base/build_info.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {
namespace {

constexpr const char* footer = R"(Environment:
  GITHUB_TOKEN, GH_TOKEN      The token, unless the configuration names a token_file
  SLACK_WEBHOOK_URL           Where alerts go, unless the configuration names a receiver

Example:
  GITHUB_TOKEN=… SLACK_WEBHOOK_URL=… runnerwatch run --org acme)";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

void add_source_flags(CLI::App& program, config::Flags& flags) {
  program.add_option("--config", flags.file, "The configuration (default: " + std::string(config::default_file) + ")")
      ->type_name("FILE");
  program.add_option("--api-url", flags.api_url, "GitHub's API (default: https://api.github.com)")->type_name("URL");
}

void add_watch_flags(CLI::App& program, config::Flags& flags) {
  program.add_option("--org", flags.orgs, "Watch this organisation; repeatable")
      ->type_name("NAME")
      ->allow_extra_args(false);
  program.add_option("--repo", flags.repos, "Watch this repository; repeatable")
      ->type_name("OWNER/NAME")
      ->allow_extra_args(false);
  program.add_option("--listen", flags.listen, "Serve metrics here (default: 127.0.0.1:10471)")->type_name("HOST:PORT");
  program.add_option("--state-dir", flags.state_dir, "Where the daemon may write")->type_name("DIR");
}

int parse_and_run(int argc, char** argv) {
  CLI::App program(
      "Watches self-hosted GitHub Actions runners for heartbeat loss, outdated versions and starved queues.",
      "runnerwatch");
  program.set_version_flag("--version", "runnerwatch " + program_version());
  program.require_subcommand(0, 1);
  program.footer(footer);

  config::Flags flags;
  bool as_json = false;
  CLI::App* run_command = program.add_subcommand("run", "Watch, alert and serve metrics until stopped");
  CLI::App* check_command = program.add_subcommand(
      "check", "Read GitHub once and print what is wrong; exit 0 fine, 1 warning, 2 critical, 3 could not see");
  CLI::App* config_command = program.add_subcommand("check-config", "Validate the configuration, offline");
  std::string url;
  bool every_job = false;
  CLI::App* explain_command = program.add_subcommand(
      "explain", "Say why a run's jobs failed or wait, and whether the infrastructure or the change is to blame");
  explain_command->add_option("url", url, "The address of a run, an attempt or a job")->required()->type_name("URL");
  explain_command->add_flag("--all", every_job, "List every job, not one screen of them");
  for (CLI::App* command : {run_command, check_command, config_command, explain_command})
    add_source_flags(*command, flags);
  for (CLI::App* command : {run_command, check_command, config_command}) add_watch_flags(*command, flags);
  for (CLI::App* command : {check_command, config_command, explain_command})
    command->add_flag("--json", as_json, "Print JSON");

  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return program.exit(done);
  } catch (const CLI::ParseError& error) {
    return fail(EX_USAGE, std::string(error.what()) + "; see runnerwatch --help");
  }
  if (program.get_subcommands().empty()) {
    std::cerr << program.help();
    return EX_USAGE;
  }
  if (explain_command->parsed()) {
    const auto link = github::parse_run_link(url);
    if (!link)
      return fail(
          EX_USAGE,
          "that is not the address of a run or a job; it looks like https://github.com/OWNER/REPO/actions/runs/ID");
    flags.repos = {link->repo};
    flags.sends_alerts = false;
    return explain(config::load(flags, environment), *link, as_json, every_job);
  }
  const config::Config config = config::load(flags, environment);
  if (run_command->parsed()) return run(config);
  return check_command->parsed() ? check(config, as_json) : check_config(config, as_json);
}

}  // namespace

int dispatch(int argc, char** argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const config::FlagError& error) {
    return fail(EX_USAGE, error.what());
  } catch (const config::Error& error) {
    return fail(EX_CONFIG, error.what());
  } catch (const std::exception& error) {
    return fail(EX_SOFTWARE, std::string("internal error: ") + error.what());
  }
}

}  // namespace runnerwatch::cli

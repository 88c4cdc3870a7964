#include <cstdlib>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <sysexits.h>

#include "base/build_info.h"
#include "base/secrets.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {
namespace {

constexpr const char* footer = R"(Environment:
  GITHUB_TOKEN, GH_TOKEN      The token, unless the configuration names a token_file
  SLACK_WEBHOOK_URL           Where alerts go, unless the configuration names a receiver
  RUNNERWATCH_TOKEN           The daemon's admin token, for a command that can't read its file

Example:
  GITHUB_TOKEN=… SLACK_WEBHOOK_URL=… runnerwatch run --org acme)";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

using Action = int (*)(const Arguments&);

struct Parsed {
  Action action = nullptr;
  Arguments arguments;
};

// Declares a command, and then its flags in the order of its help.
class Subcommand {
 public:
  Subcommand(CLI::App& parent, Parsed& parsed, const char* name, Action action, const char* description)
      : command_(*parent.add_subcommand(name, description)), arguments_(parsed.arguments) {
    command_.callback([&parsed, action] { parsed.action = action; });
    option("--config", arguments_.flags.file, "FILE",
           fmt::format("The configuration (default: {})", config::default_file));
    last_->take_last();
  }

  template <typename Value>
  Subcommand& option(const char* name, Value& value, const char* type, const std::string& description) {
    last_ = command_.add_option(name, value, description)->type_name(type);
    return *this;
  }

  Subcommand& choice(const char* name, std::string& value, const std::vector<std::string>& choices,
                     const char* description) {
    command_.add_option(name, value, description)->check(CLI::IsMember(choices));
    return *this;
  }

  Subcommand& flag(const char* name, bool& value, const char* description) {
    command_.add_flag(name, value, description);
    return *this;
  }

  // CLI11 would take an empty value for none, and an unset variable would then widen what is asked for.
  Subcommand& field(const std::string& name, const char* type, const char* description) {
    const auto note = [&fields = arguments_.fields, name](const std::string& value) { fields[name] = value; };
    last_ = command_.add_option_function<std::string>("--" + name, note, description)->type_name(type);
    return *this;
  }

  // Of the last option or field.
  Subcommand& required() {
    last_->required();
    return *this;
  }

  Subcommand& operand(const char* name, const char* type, const char* description) {
    return option(name, arguments_.operand, type, description).required();
  }

  Subcommand& json_flag() { return flag("--json", arguments_.as_json, "Print JSON"); }

  Subcommand& since_flag() { return option("--since", arguments_.since, "DURATION", "How far back (default: 7d)"); }

  Subcommand& api_flag() {
    return option("--api-url", arguments_.flags.api_url, "URL", "GitHub's API (default: https://api.github.com)");
  }

  Subcommand& daemon_flags() {
    option("--listen", arguments_.flags.listen, "HOST:PORT", "The daemon's address (default: 127.0.0.1:10471)");
    last_->take_last();
    option("--state-dir", arguments_.flags.state_dir, "DIR", "Where the daemon keeps its state");
    last_->take_last();
    return *this;
  }

  Subcommand& watch_flags() {
    api_flag();
    option("--org", arguments_.flags.orgs, "NAME", "Watch this organisation; repeatable");
    last_->allow_extra_args(false);
    option("--repo", arguments_.flags.repos, "OWNER/NAME", "Watch this repository; repeatable");
    last_->allow_extra_args(false);
    return daemon_flags();
  }

 private:
  CLI::App& command_;
  Arguments& arguments_;
  CLI::Option* last_ = nullptr;
};

void add_commands(CLI::App& program, Parsed& parsed) {
  Arguments& given = parsed.arguments;
  const auto add = [&](const char* name, Action action, const char* description) {
    return Subcommand(program, parsed, name, action, description);
  };
  add("setup", setup, "Make a GitHub App and the configuration, and send Slack a test message")
      .field("org", "NAME", "The organisation to watch")
      .required()
      .field("actions", "ACTION,...", "Also let it act: rerun, comment, drain, prune")
      .field("ca-file", "FILE", "A private authority to trust for Enterprise Server")
      .api_flag()
      .option("--listen", given.flags.listen, "HOST:PORT",
              "Where your browser finds it meanwhile (default: a free port of 127.0.0.1)")
      .json_flag();
  add("run", run, "Watch, alert and serve metrics until stopped")
      .watch_flags()
      .flag("--dry-run", given.flags.dry_run, "Log what would be sent; send and store nothing")
      .flag("--debug", given.flags.debug, "Log each request to GitHub, and why it is made");
  add("check", check, "Read GitHub once and print what is wrong; exit 0 fine, 1 warning, 2 critical, 3 could not see")
      .watch_flags()
      .json_flag();
  add("check-config", check_config, "Validate the configuration, offline").watch_flags().json_flag();
  add("doctor", doctor, "Try each permission, and show the coverage, cost and delay to expect")
      .flag("--send-test", given.send_test, "Send each receiver a test message")
      .watch_flags()
      .json_flag();
  add("status", status, "Ask the running daemon for incidents, pools, queues and the data's age")
      .daemon_flags()
      .json_flag();
  add("report", report, "Ask it for use, cost, waits, availability, losses and sizing advice")
      .since_flag()
      .choice("--by", given.by, {"pool", "repo", "workflow"}, "Only the use, cost and waits of each")
      .flag("--csv", given.as_csv, "Print its tables as CSV")
      .flag("--summary", given.as_summary, "Print only its headlines, as the weekly summary has them")
      .daemon_flags()
      .json_flag();
  add("runner", runner, "Ask it for one runner's state, version, jobs and incidents")
      .operand("name", "NAME", "The runner's name")
      .daemon_flags()
      .json_flag();
  add("console", console, "Print a link that logs a browser in to its console").daemon_flags().json_flag();
  add("record", record, "Write the fleet's past jobs to a file, from the running daemon or else from GitHub")
      .since_flag()
      .flag("--anonymise,--anonymize", given.anonymise, "Replace every name, each always in the same way")
      .watch_flags()
      .operand("file", "FILE", "JSON Lines, plain or gzipped")
      .json_flag();
  add("replay", replay_file, "Print what each receiver would have been sent for a recording; needs no token")
      .option("--from", given.from, "TIME", "Only learn from the jobs before this (default: after the first day)")
      .operand("file", "FILE", "JSON Lines, plain or gzipped")
      .json_flag();
  add("explain", explain,
      "Say why a run's jobs failed or wait, and whether the infrastructure or the change is to blame")
      .operand("url", "URL", "The address of a run, an attempt, a job, a commit or a pull request")
      .flag("--all", given.every_job, "List every job, not one screen of them")
      .flag("--markdown", given.as_markdown, "Print it as a comment for a pull request")
      .option("--daemon", given.daemon, "URL", "Ask the daemon at this address, in place of GitHub")
      .api_flag()
      .json_flag();
  add("lost-jobs", lost_jobs, "Ask the running daemon for the jobs that the infrastructure cost")
      .field("since", "DURATION", "How far back (default: 1d, or all of the incident or story)")
      .field("incident", "ID", "Only those of this incident, open or ended")
      .field("story", "ID,...", "Only those of these stories")
      .field("repo", "GLOB,...", "Only those of these repositories, such as acme/ml-*")
      .flag("--commands", given.as_commands, "Print a gh command for each run that is worth running again")
      .daemon_flags()
      .json_flag();
}

void add_action_commands(CLI::App& program, Parsed& parsed) {
  Subcommand(program, parsed, "ack", ack, "Say that you have an incident's story in hand, which stops its reminders")
      .operand("id", "ID", "An open incident or story")
      .daemon_flags()
      .json_flag();
  Subcommand(program, parsed, "drain", drain, "Take a runner out of service")
      .operand("name", "NAME", "The runner's name, or LIST/NAME where two share it")
      .field("reason", "TEXT", "Why, for whoever finds it")
      .required()
      .field("for", "DURATION", "Return it after so long (default: only undrain does)")
      .daemon_flags()
      .json_flag();
  Subcommand(program, parsed, "undrain", undrain, "Return a runner to service")
      .operand("name", "NAME", "The runner's name")
      .daemon_flags()
      .json_flag();
  Subcommand(program, parsed, "rerun", rerun, "Have the running daemon re-run a run's lost jobs now")
      .operand("url", "URL", "The address of a run or a job")
      .daemon_flags()
      .json_flag();
  Subcommand(program, parsed, "prune", prune, "Have it delete the registrations that ephemeral pools have leaked")
      .field("after", "DURATION", "Those that have been offline this long (default: actions.prune.after)")
      .daemon_flags()
      .json_flag();
  Subcommand(program, parsed, "actions", list_actions, "Ask it for its ledger of actions, the latest first")
      .daemon_flags()
      .json_flag();
}

void add_silence_commands(CLI::App& program, Parsed& parsed) {
  CLI::App& silence = *program.add_subcommand("silence", "Hold back the running daemon's messages for a while");
  silence.require_subcommand(0, 1);
  silence.footer("Example:\n  runnerwatch silence add --runner 'dgx-*' --for 2h --reason 'new disks'");
  Subcommand(silence, parsed, "add", silence_add, "Silence the incidents that match all that is given")
      .field("for", "DURATION", "How long, such as 2h")
      .required()
      .field("from", "WHEN", "Start later: after a delay such as 12h, or at a time such as 2027-01-09T22:00Z")
      .field("reason", "TEXT", "Why, for whoever finds it")
      .required()
      .field("kind", "KIND", "A kind of incident, such as queue_starved")
      .field("scope", "GLOB", "An organisation or a watched repository")
      .field("pool", "GLOB", "A pool")
      .field("runner", "GLOB", "Incidents all of whose runners match")
      .field("incident", "ID", "One open incident")
      .field("story", "ID", "All the incidents of one open story")
      .daemon_flags()
      .json_flag();
  Subcommand(silence, parsed, "list", silence_list, "List the silences in force, and those to come")
      .daemon_flags()
      .json_flag();
  Subcommand(silence, parsed, "expire", silence_expire, "End a silence now")
      .operand("id", "ID", "As \"silence list\" shows it")
      .daemon_flags()
      .json_flag();
}

int parse_and_run(int argc, char** argv) {
  Parsed parsed;
  CLI::App program(
      "Watches self-hosted GitHub Actions runners for heartbeat loss, outdated versions and starved queues.",
      "runnerwatch");
  program.set_version_flag("--version", "runnerwatch " + program_version());
  program.require_subcommand(0, 1);
  program.footer(footer);
  add_commands(program, parsed);
  add_silence_commands(program, parsed);
  add_action_commands(program, parsed);
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return program.exit(done);
  } catch (const CLI::ParseError& error) {
    return fail(EX_USAGE, without_secrets(error.what()) + "; see runnerwatch --help");
  }
  if (parsed.action) return parsed.action(parsed.arguments);
  std::cerr << program.help();  // That of the command, if one was given.
  return EX_USAGE;
}

}  // namespace

config::Config Arguments::load(config::Purpose purpose) const {
  config::Flags with_purpose = flags;
  with_purpose.purpose = purpose;
  return config::load(with_purpose, environment);
}

// A daemon that has refused a reload runs on, and must stay within reach. But a named file may mean another daemon.
config::Config Arguments::locate_daemon() const try {
  return load(config::Purpose::ask_daemon);
} catch (const config::Error& error) {
  if (flags.file && !flags.listen)
    throw config::Error(fmt::format(
        "{}. A running daemon keeps its old one; to ask it, pass its --listen and --state-dir", error.what()));
  complain(fmt::format("going on without the configuration: {}", error.what()));
  Arguments bare = *this;
  bare.flags.without_file = true;
  return bare.load(config::Purpose::ask_daemon);
}

int dispatch(int argc, char** argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const Refusal& refusal) {
    return fail(refusal.code, refusal.what());
  } catch (const config::FlagError& error) {
    return fail(EX_USAGE, error.what());
  } catch (const config::Error& error) {
    return fail(EX_CONFIG, error.what());
  } catch (const std::exception& error) {
    return fail(EX_SOFTWARE, std::string("internal error: ") + error.what());
  }
}

}  // namespace runnerwatch::cli

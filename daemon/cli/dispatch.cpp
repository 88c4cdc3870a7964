#include <cstdlib>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <sysexits.h>

#include "base/build_info.h"
#include "base/secrets.h"
#include "cli/ask_daemon.h"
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

// Each `add_` declares a command and its flags, and what to do if it is the one given.
class CommandLine {
 public:
  CommandLine() {
    program_.set_version_flag("--version", "runnerwatch " + program_version());
    program_.require_subcommand(0, 1);
    program_.footer(footer);
    add_run();
    add_checks();
    add_doctor();
    add_overviews();
    add_recordings();
    add_explain();
    add_lost_jobs();
    add_silence();
  }

  int parse_and_run(int argc, char** argv) {
    try {
      program_.parse(argc, argv);
    } catch (const CLI::Success& done) {
      return program_.exit(done);
    } catch (const CLI::ParseError& error) {
      return fail(EX_USAGE, without_secrets(error.what()) + "; see runnerwatch --help");
    }
    if (action_) return action_();
    std::cerr << program_.help();  // That of the command, if one was given.
    return EX_USAGE;
  }

 private:
  config::Config load(config::Purpose purpose) {
    flags_.purpose = purpose;
    return config::load(flags_, environment);
  }

  // A daemon that has refused a reload runs on, and must stay within reach. But a named file may mean another daemon.
  config::Config locate_daemon() {
    try {
      return load(config::Purpose::ask_daemon);
    } catch (const config::Error& error) {
      if (flags_.file && !flags_.listen)
        throw config::Error(fmt::format("{}. To ask the daemon all the same, pass its --listen", error.what()));
      complain(fmt::format("going on without the configuration: {}", error.what()));
      flags_.without_file = true;
      return load(config::Purpose::ask_daemon);
    }
  }

  CLI::App& add_command(CLI::App& parent, const char* name, const char* description, std::function<int()> action) {
    CLI::App& command = *parent.add_subcommand(name, description);
    command.callback([this, action = std::move(action)] { action_ = action; });
    command
        .add_option("--config", flags_.file, "The configuration (default: " + std::string(config::default_file) + ")")
        ->type_name("FILE")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    return command;
  }

  void add_json_flag(CLI::App& command) { command.add_flag("--json", as_json_, "Print JSON"); }

  // CLI11 would take an empty value for none, and an unset variable would then widen what is asked for.
  CLI::Option* add_field(CLI::App& command, const std::string& name, const char* type, const char* description) {
    const auto note = [this, name](const std::string& value) { fields_[name] = value; };
    return command.add_option_function<std::string>("--" + name, note, description)->type_name(type);
  }

  void add_api_flag(CLI::App& command) {
    command.add_option("--api-url", flags_.api_url, "GitHub's API (default: https://api.github.com)")->type_name("URL");
  }

  void add_daemon_flags(CLI::App& command) {
    command.add_option("--listen", flags_.listen, "The daemon's address (default: 127.0.0.1:10471)")
        ->type_name("HOST:PORT")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    command.add_option("--state-dir", flags_.state_dir, "Where the daemon keeps its state")
        ->type_name("DIR")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  void add_watch_flags(CLI::App& command) {
    add_api_flag(command);
    command.add_option("--org", flags_.orgs, "Watch this organisation; repeatable")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command.add_option("--repo", flags_.repos, "Watch this repository; repeatable")
        ->type_name("OWNER/NAME")
        ->allow_extra_args(false);
    add_daemon_flags(command);
  }

  void add_run() {
    CLI::App& command = add_command(program_, "run", "Watch, alert and serve metrics until stopped",
                                    [this] { return run([this] { return load(config::Purpose::watch); }); });
    add_watch_flags(command);
    command.add_flag("--dry-run", flags_.dry_run, "Log what would be sent; send and store nothing");
    command.add_flag("--debug", flags_.debug, "Log each request to GitHub, and why it is made");
  }

  void add_checks() {
    for (CLI::App* command :
         {&add_command(program_, "check",
                       "Read GitHub once and print what is wrong; exit 0 fine, 1 warning, 2 critical, 3 could not see",
                       [this] { return check(load(config::Purpose::watch), as_json_); }),
          &add_command(program_, "check-config", "Validate the configuration, offline",
                       [this] { return check_config(load(config::Purpose::watch), as_json_); })}) {
      add_watch_flags(*command);
      add_json_flag(*command);
    }
  }

  void add_doctor() {
    CLI::App& command =
        add_command(program_, "doctor", "Try each permission, and show the coverage, cost and delay to expect",
                    [this] { return doctor(load(config::Purpose::watch), send_test_, as_json_); });
    command.add_flag("--send-test", send_test_, "Send each receiver a test message");
    add_watch_flags(command);
    add_json_flag(command);
  }

  void add_overviews() {
    CLI::App& present =
        add_command(program_, "status", "Ask the running daemon for incidents, pools, queues and the data's age",
                    [this] { return status(locate_daemon(), as_json_); });
    CLI::App& past =
        add_command(program_, "report", "Ask it for use, cost, waits, availability, losses and sizing advice",
                    [this] { return report(locate_daemon(), since_, by_, as_json_); });
    past.add_option("--since", since_, "How far back (default: 7d)")->type_name("DURATION");
    past.add_option("--by", by_, "Only the use, cost and waits of each")
        ->check(CLI::IsMember({"pool", "repo", "workflow"}));
    CLI::App& one = add_command(program_, "runner", "Ask it for one runner's state, version, jobs and incidents",
                                [this] { return runner(locate_daemon(), argument_, as_json_); });
    one.add_option("name", argument_, "The runner's name")->required()->type_name("NAME");
    CLI::App& link = add_command(program_, "console", "Print a link that logs a browser in to its console",
                                 [this] { return console(locate_daemon(), as_json_); });
    for (CLI::App* command : {&present, &past, &one, &link}) {
      add_daemon_flags(*command);
      add_json_flag(*command);
    }
  }

  void add_recordings() {
    CLI::App& record_command =
        add_command(program_, "record",
                    "Write the fleet's past jobs to a file, from the running daemon or else from GitHub", [this] {
                      const bool names_what_to_read = !flags_.orgs.empty() || !flags_.repos.empty();
                      const auto load_for = [this](config::Purpose purpose) { return load(purpose); };
                      return record(load_for, {argument_, since_, anonymise_, names_what_to_read, as_json_});
                    });
    record_command.add_option("--since", since_, "How far back (default: 7d)")->type_name("DURATION");
    record_command.add_flag("--anonymise,--anonymize", anonymise_, "Replace every name, each always in the same way");
    add_watch_flags(record_command);
    CLI::App& replay_command =
        add_command(program_, "replay", "Print what each receiver would have been sent for a recording; needs no token",
                    [this] { return replay_file(load(config::Purpose::replay), argument_, from_, as_json_); });
    replay_command.add_option("--from", from_, "Only learn from the jobs before this (default: after the first day)")
        ->type_name("TIME");
    for (CLI::App* command : {&record_command, &replay_command}) {
      command->add_option("file", argument_, "JSON Lines, plain or gzipped")->required()->type_name("FILE");
      add_json_flag(*command);
    }
  }

  void add_explain() {
    CLI::App& command = add_command(
        program_, "explain",
        "Say why a run's jobs failed or wait, and whether the infrastructure or the change is to blame", [this] {
          const auto link = github::parse_run_link(argument_);
          if (!link) {
            return fail(EX_USAGE,
                        "that is not the address of a run, a job or a pull request; it looks like "
                        "https://github.com/OWNER/REPO/actions/runs/ID");
          }
          if (daemon_) return explain_through(locate_daemon(), *daemon_, *link, {as_json_, every_job_});
          flags_.repos = {link->repo};
          return explain(load(config::Purpose::explain), *link, {as_json_, every_job_});
        });
    command.add_option("url", argument_, "The address of a run, an attempt, a job or a pull request")
        ->required()
        ->type_name("URL");
    command.add_flag("--all", every_job_, "List every job, not one screen of them");
    command.add_option("--daemon", daemon_, "Ask the daemon at this address, in place of GitHub")->type_name("URL");
    add_api_flag(command);
    add_json_flag(command);
  }

  void add_lost_jobs() {
    CLI::App& command =
        add_command(program_, "lost-jobs", "Ask the running daemon for the jobs that the infrastructure cost",
                    [this] { return lost_jobs(locate_daemon(), fields_, as_commands_, as_json_); });
    add_field(command, "since", "DURATION", "How far back (default: 1d, or all of the incident or story)");
    add_field(command, "incident", "ID", "Only those of this incident, open or ended");
    add_field(command, "story", "ID,...", "Only those of these stories");
    add_field(command, "repo", "GLOB,...", "Only those of these repositories, such as acme/ml-*");
    command.add_flag("--commands", as_commands_, "Print a gh command for each run that is worth running again");
    add_daemon_flags(command);
    add_json_flag(command);
  }

  void add_silence() {
    CLI::App& silence = *program_.add_subcommand("silence", "Hold back the running daemon's messages for a while");
    silence.require_subcommand(0, 1);
    silence.footer("Example:\n  runnerwatch silence add --runner 'dgx-*' --for 2h --reason 'new disks'");
    CLI::App& add = add_command(silence, "add", "Silence the incidents that match all that is given",
                                [this] { return silence_add(locate_daemon(), fields_, as_json_); });
    const auto field = std::bind_front(&CommandLine::add_field, this, std::ref(add));
    field("for", "DURATION", "How long, such as 2h")->required();
    field("from", "WHEN", "Start later: after a delay such as 12h, or at a time such as 2027-01-09T22:00Z");
    field("reason", "TEXT", "Why, for whoever finds it")->required();
    field("kind", "KIND", "A kind of incident, such as queue_starved");
    field("scope", "GLOB", "An organisation or a watched repository");
    field("pool", "GLOB", "A pool");
    field("runner", "GLOB", "Incidents all of whose runners match");
    field("incident", "ID", "One open incident");
    field("story", "ID", "All the incidents of one open story");
    CLI::App& list = add_command(silence, "list", "List the silences in force, and those to come",
                                 [this] { return silence_list(locate_daemon(), as_json_); });
    CLI::App& expire = add_command(silence, "expire", "End a silence now",
                                   [this] { return silence_expire(locate_daemon(), argument_, as_json_); });
    expire.add_option("id", argument_, "As \"silence list\" shows it")->required()->type_name("ID");
    for (CLI::App* command : {&add, &list, &expire}) {
      add_daemon_flags(*command);
      add_json_flag(*command);
    }
  }

  CLI::App program_{
      "Watches self-hosted GitHub Actions runners for heartbeat loss, outdated versions and starved queues.",
      "runnerwatch"};
  std::function<int()> action_;
  config::Flags flags_;
  std::string argument_;
  std::map<std::string, std::string> fields_;  // Of the request to the daemon.
  std::string since_ = "7d";
  std::string by_;
  std::optional<std::string> from_;
  bool anonymise_ = false;
  bool send_test_ = false;
  bool as_json_ = false;
  bool as_commands_ = false;
  std::optional<std::string> daemon_;
  bool every_job_ = false;
};

}  // namespace

int dispatch(int argc, char** argv) {
  try {
    return CommandLine().parse_and_run(argc, argv);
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

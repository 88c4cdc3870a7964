#pragma once

#include "config/config.h"

namespace runnerwatch::cli {

// What the command line says. Each command has only some of it.
struct Arguments {
  config::Flags flags;
  std::string operand;                        // A runner, a file, an address or an id.
  std::map<std::string, std::string> fields;  // Of the request to the daemon.
  std::string since = "7d";
  std::string by;  // Empty, "pool", "repo" or "workflow".
  std::optional<std::string> from;
  std::optional<std::string> daemon;
  bool as_json = false;
  bool as_commands = false;
  bool as_markdown = false;
  bool as_csv = false;
  bool as_summary = false;
  bool anonymise = false;
  bool every_job = false;
  bool send_test = false;

  config::Config load(config::Purpose purpose) const;
  // Enough of the configuration to ask the running daemon.
  config::Config locate_daemon() const;
};

// Each returns the program's exit code.
int dispatch(int argc, char** argv);

int run(const Arguments& arguments);
int check(const Arguments& arguments);
int check_config(const Arguments& arguments);
int doctor(const Arguments& arguments);
int status(const Arguments& arguments);
int report(const Arguments& arguments);
int runner(const Arguments& arguments);
int console(const Arguments& arguments);
int record(const Arguments& arguments);
int replay_file(const Arguments& arguments);
int explain(const Arguments& arguments);
int lost_jobs(const Arguments& arguments);
int silence_add(const Arguments& arguments);
int silence_list(const Arguments& arguments);
int silence_expire(const Arguments& arguments);
int ack(const Arguments& arguments);
int setup(const Arguments& arguments);
int drain(const Arguments& arguments);
int undrain(const Arguments& arguments);
int rerun(const Arguments& arguments);
int prune(const Arguments& arguments);
int list_actions(const Arguments& arguments);

}  // namespace runnerwatch::cli

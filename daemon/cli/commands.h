#pragma once

#include <map>

#include "config/config.h"
#include "github/run_link.h"

// Each command returns the program's exit code.
namespace runnerwatch::cli {

int dispatch(int argc, char** argv);

int run(const std::function<config::Config()>& load);
int check(const config::Config& config, bool as_json);
int doctor(const config::Config& config, bool send_test, bool as_json);
int console(const config::Config& config, bool as_json);
int status(const config::Config& config, bool as_json);
// `by` is empty, "pool", "repo" or "workflow".
int report(const config::Config& config, const std::string& since, const std::string& by, bool as_json);
int runner(const config::Config& config, const std::string& name, bool as_json);
int check_config(const config::Config& config, bool as_json);

struct RecordRequest {
  std::string file;
  std::string since;
  bool anonymise = false;
  bool from_github = false;  // Even if a daemon answers.
  bool as_json = false;
};
int record(const std::function<config::Config(config::Purpose)>& load, const RecordRequest& request);
int replay_file(const config::Config& config, const std::string& file, const std::optional<std::string>& from,
                bool as_json);

struct ExplainFormat {
  bool as_json = false;
  bool every_job = false;
};

int explain(config::Config config, const github::RunLink& link, ExplainFormat format);
int explain_through(const config::Config& config, std::string daemon, const github::RunLink& link,
                    ExplainFormat format);

// `fields` are those of the route's request.
int lost_jobs(const config::Config& config, const std::map<std::string, std::string>& fields, bool as_commands,
              bool as_json);
int silence_add(const config::Config& config, const std::map<std::string, std::string>& fields, bool as_json);
int silence_list(const config::Config& config, bool as_json);
int silence_expire(const config::Config& config, const std::string& id, bool as_json);

}  // namespace runnerwatch::cli

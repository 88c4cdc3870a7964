#pragma once

#include "config/config.h"
#include "github/run_link.h"

// Each command returns the program's exit code.
namespace runnerwatch::cli {

int dispatch(int argc, char** argv);

int run(const config::Config& config);
int check(const config::Config& config, bool as_json);
int explain(config::Config config, const github::RunLink& link, bool as_json, bool every_job);
int check_config(const config::Config& config, bool as_json);

}  // namespace runnerwatch::cli

#pragma once

#include "config/config.h"

// Each command returns the program's exit code.
namespace runnerwatch::cli {

int dispatch(int argc, char** argv);

int run(const config::Config& config);
int check(config::Config config, bool as_json);
int check_config(const config::Config& config, bool as_json);

}  // namespace runnerwatch::cli

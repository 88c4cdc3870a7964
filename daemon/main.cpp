#include "cli/commands.h"

int main(int argc, char** argv) { return runnerwatch::cli::dispatch(argc, argv); }

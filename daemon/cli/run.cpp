#include <sysexits.h>

#include "app/daemon.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "net/server.h"

namespace runnerwatch::cli {

int run(const config::Config& config) {
  try {
    app::run_daemon(config);
    return EX_OK;
  } catch (const app::StateDirError& error) {
    return fail(EX_CONFIG, error.what());
  } catch (const net::ListenError& error) {
    return fail(EX_UNAVAILABLE, std::string(error.what()) +
                                    "; stop what uses that address, or choose another with http.listen or --listen");
  }
}

}  // namespace runnerwatch::cli

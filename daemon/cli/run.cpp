#include <sysexits.h>

#include "app/daemon.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "net/server.h"
#include "store/errors.h"

namespace runnerwatch::cli {

int run(const Arguments& arguments) {
  try {
    app::run_daemon([&] { return arguments.load(config::Purpose::watch); });
    return EX_OK;
  } catch (const store::Unavailable& error) {
    return fail(EX_UNAVAILABLE, error.what());
  } catch (const store::Unusable& error) {
    return fail(EX_CONFIG, error.what());
  } catch (const net::ListenError& error) {
    return fail(
        EX_UNAVAILABLE,
        std::string(error.what()) +
            "; stop what uses that address, or choose another with http.listen, --listen or github.webhook.listen");
  }
}

}  // namespace runnerwatch::cli

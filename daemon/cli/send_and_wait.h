#pragma once

#include "http/message.h"
#include "net/client.h"

namespace runnerwatch::cli {

http::Result send_and_wait(http::Request request, const net::ClientOptions& options = {});

}  // namespace runnerwatch::cli

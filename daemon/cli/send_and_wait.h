#pragma once

#include "http/message.h"
#include "http/proxy.h"

namespace runnerwatch::cli {

http::Result send_and_wait(http::Request request, const std::optional<http::Proxy>& proxy = {});

}  // namespace runnerwatch::cli

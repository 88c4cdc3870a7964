#pragma once

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

// The webhook listener's only route. Nothing of a body is parsed before its signature has been verified.
http::Response receive_webhook(const http::Request& request, const std::string& secret, core::Monitor& monitor,
                               WebhookCounts& counts, Time now);

}  // namespace runnerwatch::web

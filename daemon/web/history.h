#pragma once

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

// GET /api/v1/history/TABLE
http::Response history_page(const http::Request& request, const Context& context);

// Answers on another thread, so `answer` must own all that it uses.
http::Response from_history(const Context& context, std::function<http::Response(const core::Archive&)> answer);

}  // namespace runnerwatch::web

#pragma once

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

// GET /api/v1/history/TABLE?since=DURATION&after=NEXT
http::Response history_page(const http::Request& request, const Context& context);

}  // namespace runnerwatch::web

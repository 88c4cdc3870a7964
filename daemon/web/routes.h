#pragma once

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

// Answers from the model alone, so no request reaches GitHub.
http::Response respond(const http::Request& request, const Context& context);

}  // namespace runnerwatch::web

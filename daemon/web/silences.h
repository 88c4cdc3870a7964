#pragma once

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

http::Response list_silences(const http::Request& request, const Context& context);
http::Response add_silence(const http::Request& request, const Context& context);
http::Response expire_silence(const http::Request& request, const Context& context);

}  // namespace runnerwatch::web

#pragma once

#include <map>
#include <string_view>

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

// By their paths below the root. embed.cmake writes it.
const std::map<std::string_view, std::string_view>& embedded_files();

http::Response page_file(const http::Request& request, const Context& context);

}  // namespace runnerwatch::web

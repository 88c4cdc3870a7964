#pragma once

#include <boost/json/object.hpp>

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

// What `explain --json` prints. The inquiry must have its jobs.
boost::json::object explanation_json(const fleet::Overview& overview, const github::Inquiry& inquiry,
                                     const fleet::HostEvidences& evidence);

// GET /api/v1/explain?url=ADDRESS
http::Response explanation(const http::Request& request, const Context& context);

}  // namespace runnerwatch::web

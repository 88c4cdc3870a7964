#pragma once

#include <boost/json/object.hpp>

#include "web/context.h"

namespace runnerwatch::web {

// Answers from the model alone, so no request reaches GitHub.
http::Response respond(const http::Request& request, const Context& context);

// The webhook listener's only route. Nothing of a body is parsed before its signature has been verified.
http::Response receive_webhook(const http::Request& request, const std::string& secret, core::Monitor& monitor,
                               WebhookCounts& counts, Time now);

// What /api/v1/status and `check --json` print. If it is `brief`, each incident lists only a few of anything.
boost::json::object status_json(const core::Monitor& monitor, const DaemonHealth& health, Time now, bool brief = false);

// What `explain --json` prints. The inquiry must have its jobs.
boost::json::object explanation_json(const fleet::Overview& overview, const github::Inquiry& inquiry,
                                     const fleet::HostEvidences& evidence, const actions::Memory& memory);

}  // namespace runnerwatch::web

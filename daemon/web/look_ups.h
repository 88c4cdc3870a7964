#pragma once

#include <boost/json/object.hpp>

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

// GET /api/v1/runners
http::Response find_runners(const http::Request& request, const Context& context);
// GET /api/v1/jobs
http::Response find_jobs(const http::Request& request, const Context& context);
// GET /api/v1/incidents/ID
http::Response one_incident(const http::Request& request, const Context& context);
// GET /api/v1/pool
http::Response one_pool(const http::Request& request, const Context& context);
// GET /api/v1/report
http::Response report_page(const http::Request& request, const Context& context);

// As in a webhook, with what a page needs beyond that. Its lists are cut to `longest`.
boost::json::object shown_incident(const alert::Incident& incident, std::size_t longest);
std::vector<report::IncidentLine> open_incident_lines(const Context& context);

}  // namespace runnerwatch::web

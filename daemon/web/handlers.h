#pragma once

#include <boost/json/object.hpp>

#include "web/context.h"

// What answers each path in the table of routes.cpp.
namespace runnerwatch::web {

http::Response page_file(const http::Request& request, const Context& context);
http::Response metrics_page(const http::Request& request, const Context& context);
http::Response open_incidents(const http::Request& request, const Context& context);
http::Response status(const http::Request& request, const Context& context);
http::Response one_incident(const http::Request& request, const Context& context);
// POST /api/v1/incidents/ID/ack
http::Response acknowledge(const http::Request& request, const Context& context);
http::Response find_runners(const http::Request& request, const Context& context);
http::Response find_jobs(const http::Request& request, const Context& context);
http::Response one_pool(const http::Request& request, const Context& context);
http::Response report_page(const http::Request& request, const Context& context);
http::Response list_silences(const http::Request& request, const Context& context);
http::Response add_silence(const http::Request& request, const Context& context);
http::Response expire_silence(const http::Request& request, const Context& context);
http::Response list_actions(const http::Request& request, const Context& context);
http::Response add_action(const http::Request& request, const Context& context);

// Has the change stored, and says in the answer whether it was.
http::Response confirm(int status, boost::json::object document, const Context& context);
// Null if the runner is in service.
boost::json::value drain_json(const std::string& runner, const fleet::OutOfService* drain);

// As in a webhook, with what a page needs beyond that. Its lists are cut to `longest`.
boost::json::object shown_incident(const alert::Incident& incident, std::size_t longest);

// GET /api/v1/explain?url=ADDRESS
http::Response explanation(const http::Request& request, const Context& context);
// GET /api/v1/history/TABLE
http::Response history_page(const http::Request& request, const Context& context);

// Answers on another thread, so `answer` must own all that it uses.
http::Response from_history(const Context& context, std::function<http::Response(const core::Archive&)> answer);

// The jobs that the infrastructure cost, and which of their runs are worth running again.
http::Response lost_jobs(const http::Request& request, const Context& context);

}  // namespace runnerwatch::web

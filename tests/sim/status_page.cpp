#include "sim/status_page.h"

#include <boost/json/serialize.hpp>

namespace runnerwatch::sim {

http::Response StatusPage::answer(const http::Request& request) {
  namespace json = boost::json;
  requests.push_back(request);
  const json::array components{json::object{{"name", "Copilot"}, {"status", "major_outage"}},
                               json::object{{"name", "Actions"}, {"status", actions}}};
  const json::object summary{{"components", components}, {"status", json::object{{"indicator", "major"}}}};
  return fault.value_or(http::Response{200, {}, json::serialize(summary)});
}

}  // namespace runnerwatch::sim

#pragma once

#include <optional>
#include <string>

#include <boost/json/object.hpp>

#include "alert/incidents/wording.h"

namespace runnerwatch::alert {

// That of `doctor --send-test`, which no detector raises.
inline constexpr std::string_view test_kind = "test";

struct Incident {
  std::string id;
  WordedFinding finding;  // The latest that fired.
  std::string caused_by;  // Another incident's id.
  Time opened_at;
  Time clear_since = never;
  bool silenced = false;
  std::optional<WordedEnding> ending;  // Once resolved.
  std::optional<Time> resolved_at;
  std::string story;  // See alert/incidents/grouping.h.
  Time left_a_story_at = long_ago;
  // Jobs that it interrupted and that have not gone on to pass, which the latest finding no longer shows.
  std::vector<detect::JobRef> earlier_jobs;
};

using Incidents = std::vector<const Incident*>;

// From when it has been news by itself, so that `group_wait` runs.
inline Time news_since(const Incident& incident) { return std::max(incident.opened_at, incident.left_a_story_at); }

// With the earlier jobs among its finding's.
Incident with_every_job(Incident incident);

bool is_clearing(const Incident& incident);

// The title of the link to an incident on the status page.
inline constexpr std::string_view page_link = "Status";

// Its entry among the installed documentation.
std::string runbook_of(const Incident& incident);

// Empty unless the status page's address is known.
std::string page_url_of(const Incident& incident);

inline constexpr std::size_t longest_list = 1000;

boost::json::array host_causes_of(const Incident& incident, std::size_t longest = longest_list);
boost::json::object to_json(const detect::JobRef& job);
boost::json::object to_json(const Incident& incident, std::size_t longest = longest_list);

}  // namespace runnerwatch::alert

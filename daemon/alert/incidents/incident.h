#pragma once

#include <boost/json/object.hpp>

#include "detect/finding.h"
#include "fleet/facts/overview.h"

namespace runnerwatch::alert {

struct Link {
  enum class To { other, own_page, pools_runbook };

  std::string title;
  std::string url;
  std::string repo;  // That it names, if any.
  To to = To::other;
};

// The words are stored with an incident, so that its history reads as it did. They are plain, and hold names just as
// GitHub gave them: each output makes them safe in its own way.
struct WordedFinding : detect::Finding {
  std::string title;    // A noun phrase that doesn't change while it lasts.
  std::string summary;  // One sentence that stands alone.
  std::string impact;
  std::vector<std::string> evidence;
  std::string advice;
  std::vector<Link> links;
};

struct WordedEnding : detect::Ending {
  std::string outcome;
};

// Both are in text/finding.h.
struct Wording {
  WordedFinding (*of_finding)(detect::Finding finding, const fleet::Overview& overview);
  WordedEnding (*of_ending)(detect::Ending ending, const WordedFinding& last, const fleet::Overview& overview);
};

// That of `doctor --send-test`, which no detector raises.
inline constexpr std::string_view test_kind = "test";

// What runnerwatch has done in an incident's story.
struct ActionsTaken {
  std::string text;
  std::size_t rerun_jobs = 0;  // With those that will be.
};

// How bad some incidents are together.
struct Gravity {
  detect::Severity severity = detect::Severity::info;
  std::size_t runners = 0;  // Static ones.
  bool pool_is_down = false;

  void add(const detect::Finding& finding);
  // Whoever has heard of one dead runner has not heard of the death of its pool.
  bool exceeds(const Gravity& earlier) const;
};

// Someone has the story in hand.
struct Acknowledgement {
  std::string by;
  Time at;
  Gravity gravity;

  Time until() const { return at + one_day; }
};

struct Incident {
  std::string id;
  WordedFinding finding;  // The latest that fired.
  std::string caused_by;  // Another incident's id.
  Time opened_at;
  Time clear_since = never;
  bool silenced = false;
  std::optional<WordedEnding> ending;  // Once resolved.
  std::optional<Time> resolved_at;
  std::string story;  // See `assign_stories`.
  Time left_a_story_at = long_ago;
  bool ended_unseen = false;  // At some time after `clear_since`, when it was last seen.
  ActionsTaken actions;
  std::optional<Acknowledgement> acknowledged;
  std::string silenced_by;     // Of a silence that names it or its story.
  Time handled_at = long_ago;  // When someone last acknowledged or silenced it.
  // Jobs that it interrupted and that have not gone on to pass, which the latest finding no longer shows.
  std::vector<detect::JobRef> earlier_jobs;
};

using Incidents = std::vector<const Incident*>;

// Null if there is none.
const Incident* find_by_id_or_story(const Incidents& incidents, const std::string& id);

// From when it has been news by itself, so that `group_wait` runs.
inline Time news_since(const Incident& incident) { return std::max(incident.opened_at, incident.left_a_story_at); }

// With the earlier jobs among its finding's.
Incident with_every_job(Incident incident);

bool is_clearing(const Incident& incident);

// Its entry among the installed documentation.
std::string runbook_of(const Incident& incident);
// Its url is empty if the incident has none.
Link link_of(const Incident& incident, Link::To to);
Link link_to_page(std::string url);

inline constexpr std::size_t longest_list = 1000;

boost::json::array host_causes_of(const Incident& incident, std::size_t longest = longest_list);
boost::json::object to_json(const detect::JobRef& job);
boost::json::object to_json(const Incident& incident, std::size_t longest = longest_list);

// An open incident, with what its latest finding no longer shows.
struct Record : Incident {
  std::optional<WordedFinding> worst;              // If an earlier finding was worse.
  Time unseen_at = long_ago;                       // When it last couldn't be told whether its fault was there.
  Time seen_at = never;                            // When it last could, to the minute.
  std::vector<detect::RunnerRef> earlier_runners;  // Static ones that its latest finding no longer names.

  void replace_finding(WordedFinding newer, const fleet::Fleet& fleet);
  // As it ends: its finding takes back the earlier jobs.
  void close(const fleet::Fleet& fleet);
  // For the history.
  Incident at_its_worst() const;
};

}  // namespace runnerwatch::alert

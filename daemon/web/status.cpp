#include "text/status.h"

#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"
#include "web/routes.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;

std::int64_t whole_seconds(Duration duration) { return std::chrono::floor<std::chrono::seconds>(duration).count(); }

json::array serving_pools(const fleet::Fleet& fleet, const fleet::Job& job) {
  json::array pools;
  for (const fleet::PoolEntry* pool : fleet::pools_serving(fleet, fleet.repo_of(job).scope, job.labels))
    pools.push_back(json::object{{"scope", pool->first.scope}, {"name", pool->first.name}});
  return pools;
}

json::array pools_json(const fleet::Overview& overview) {
  json::array pools;
  for (const auto& [name, view] : overview.pools) {
    if (!view.pool) continue;
    json::object pool{{"scope", name.scope},
                      {"name", name.name},
                      {"title", fleet::title_of(overview.fleet, name)},
                      {"ephemeral", view.pool->ephemeral},
                      {"inferred", view.pool->inferred}};
    for (const fleet::RunnerState state : fleet::runner_states) pool[name_of(state)] = view.count(state);
    pool["unknown"] = view.count(fleet::RunnerState::unknown);
    pool["drained"] = view.drained.size();
    pool["missing"] = missing_runners(overview, name, view);
    const fleet::PoolRule* rule = overview.fleet.policy.rule_of(name);
    pool["min_online"] = rule ? rule->min_online : 0;
    pool["owner"] = text_or_null(rule ? rule->owner : "");
    pool["queue_wait_seconds"] = whole_seconds(overview.fleet.policy.thresholds(name).queue_wait);
    std::map<std::string, std::size_t> versions;
    for (const fleet::RunnerView& each : view.runners) {
      ++versions[each.runner->version ? each.runner->version->text() : "unknown"];
    }
    pool["versions"] = json::object(versions.begin(), versions.end());
    pools.push_back(std::move(pool));
  }
  return pools;
}

json::array queues_json(const fleet::Overview& overview, const alert::IncidentBook& book) {
  json::array queues;
  for (const auto& [name, queue] : overview.queues) {
    const fleet::Job& oldest = *queue.jobs.front();
    const auto usual = fleet::usual_of(overview.fleet, oldest).longest;
    const alert::Record* starved =
        find_in(book.memory().incidents, detect::Key{"queue_starved", name.scope, name.name});
    const bool is_usual = starved && (starved->finding.is_usual_congestion() || is_clearing(*starved));
    queues.push_back(json::object{{"scope", name.scope},
                                  {"pool", queue.pool},
                                  {"runs_on", name.name},
                                  {"jobs", queue.length},
                                  {"served_by", serving_pools(overview.fleet, oldest)},
                                  {"queue_wait_seconds", whole_seconds(overview.fleet.thresholds(oldest).queue_wait)},
                                  {"usual_wait_seconds", usual ? json::value(whole_seconds(*usual)) : json::value()},
                                  {"busy_wait_seconds", whole_seconds(fleet::unusual_wait(overview.fleet, oldest))},
                                  {"is_usual", is_usual},
                                  {"oldest_wait_seconds", whole_seconds(queue.oldest_wait())}});
  }
  return queues;
}

json::object source_json(const fleet::SourceView& source, Time now) {
  const fleet::Health& health = source.health;
  json::array unread;
  for (const fleet::Unread& part : source.unread) {
    unread.push_back(json::object{{"name", part.name},
                                  {"error", part.failure.message},
                                  {"advice", part.failure.remedy},
                                  {"hides_something", part.hides_something}});
  }
  return {{"scope", source.scope},
          {"source", name_of(source.kind)},
          {"up", health.up()},
          {"read_once", source.read_once},
          {"last_success", time_or_null(health.last_success)},
          {"age_seconds", health.last_success ? json::value(whole_seconds(now - *health.last_success)) : json::value()},
          {"late_seconds", whole_seconds(source.late_by)},
          {"error", health.failure ? json::value(health.failure->message) : json::value()},
          {"advice", health.failure ? json::value(health.failure->remedy) : json::value()},
          {"unread", std::move(unread)}};
}

json::array delays_json(const fleet::Overview& overview) {
  json::array delays;
  for (const fleet::Delay& delay : overview.visibility.delays()) {
    delays.push_back(json::object{{"scope", delay.scope},
                                  {"fault", delay.fault},
                                  {"promised_seconds", whole_seconds(delay.promised)},
                                  {"achieved_seconds", whole_seconds(delay.achieved())}});
  }
  return delays;
}

json::object versions_json(const fleet::Fleet& fleet) {
  const auto latest = fleet.latest_version(fleet.policy.detect);
  json::object cutoffs;
  for (const auto& [version, cutoff] : fleet.versions.cutoffs) {
    if (cutoff.last_job) cutoffs[version.text()] = iso_time(*cutoff.last_job);
  }
  return {{"latest", text_or_null(latest ? latest->text() : "")}, {"cutoffs", std::move(cutoffs)}};
}

json::array credentials_json(const core::Monitor& monitor) {
  json::array credentials;
  const auto remaining = monitor.poller().remaining();
  for (const auto& [name, credential] : monitor.fleet().credentials) {
    credentials.push_back(
        json::object{{"name", name},
                     {"remaining", remaining.contains(name) ? json::value(remaining.at(name)) : json::value()},
                     {"expires_at", time_or_null(credential.expires)}});
  }
  return credentials;
}

// A source is as fresh as its latest read, but each repository is read in its turn.
std::map<std::string_view, Time> oldest_reads_of_runs(const fleet::Fleet& fleet) {
  std::map<std::string_view, Time> oldest;
  for (const auto& [_, repo] : fleet.repos) {
    if (!repo.health.last_success || repo.health.refused()) continue;
    Time& of_scope = oldest.try_emplace(repo.scope, never).first->second;
    of_scope = std::min(of_scope, *repo.health.last_success);
  }
  return oldest;
}

json::array sources_json(const fleet::Overview& overview) {
  const auto oldest_reads = oldest_reads_of_runs(overview.fleet);
  json::array sources;
  for (const fleet::SourceView& source : overview.visibility.sources()) {
    json::object entry = source_json(source, overview.now);
    const Time* oldest = source.kind == fleet::Source::jobs ? find_in(oldest_reads, source.scope) : nullptr;
    const json::value age = entry["age_seconds"];
    entry["oldest_age_seconds"] = oldest ? json::value(whole_seconds(overview.now - *oldest)) : age;
    if (source.kind == fleet::Source::prometheus) {
      const auto* coverage = find_in(overview.fleet.prometheus.coverage, source.scope);
      entry["runners"] = coverage ? json::value(coverage->runners) : json::value();
      entry["matched_runners"] = coverage ? json::value(coverage->matched) : json::value();
    }
    sources.push_back(std::move(entry));
  }
  return sources;
}

json::array receivers_json(const core::Monitor& monitor) {
  json::array receivers;
  for (const auto& [name, summary] : monitor.dispatcher().summaries()) {
    receivers.push_back(json::object{{"name", name},
                                     {"pending", summary.pending},
                                     {"dropped", summary.tally.dropped},
                                     {"error", text_or_null(printable(summary.tally.error))}});
  }
  return receivers;
}

text::OwnErrors own_errors(const core::Monitor& monitor, const DaemonHealth& health, Time now) {
  text::OwnErrors errors{.store = health.store_error,
                         .damaged_state = health.set_aside,
                         .reload = health.reload_error,
                         .action = actions::standing_failure(monitor.actor().memory().ledger, now),
                         .buttons = health.buttons_error,
                         .heartbeat = monitor.heartbeat().error()};
  for (const auto& [name, summary] : monitor.dispatcher().summaries()) errors.receivers[name] = summary.tally.error;
  return errors;
}

}  // namespace

json::object status_json(const core::Monitor& monitor, const DaemonHealth& health, Time now, bool brief) {
  const fleet::Overview overview = monitor.overview(now);
  json::object status;
  const auto open = monitor.incidents();
  json::array& incidents = status["incidents"].emplace_array();
  for (const alert::Incident* incident : open)
    incidents.push_back(brief ? shown_incident(*incident, 4) : to_json(*incident));
  status["pools"] = pools_json(overview);
  status["queues"] = queues_json(overview, monitor.book());
  status["sources"] = sources_json(overview);
  status["versions"] = versions_json(overview.fleet);
  json::array& drained = status["drained"].emplace_array();
  for (const auto& [name, drain] : overview.fleet.drains) {
    if (drain.returned_at == never) drained.push_back(drain_json(name, &drain));
  }
  const actions::Options& allowed = monitor.actor().options();
  status["may"] = json::object{{"rerun", allowed.rerun.has_value()},
                               {"comment", allowed.comment.has_value()},
                               {"drain", allowed.drain.has_value()},
                               {"prune", allowed.prune.has_value()},
                               {"dry_run", allowed.dry_run}};
  status["now"] = iso_time(now);
  const bool can_see = monitor.ready() && overview.visibility.worst() == fleet::Sight::seen;
  const text::OwnErrors errors = own_errors(monitor, health, now);
  const auto problems = text::own_problems(overview, open, errors);
  const text::Headline headline = text::headline_of(overview, open, can_see, !problems.empty());
  status["headline"] = headline.text;
  status["tone"] = headline.tone;
  status["problems"] = json::array(problems.begin(), problems.end());
  status["can_see"] = can_see;
  status["lacks_runners"] = lacks_runners(overview);
  status["dry_run"] = monitor.is_dry_run();
  status["delays"] = delays_json(overview);
  status["credentials"] = credentials_json(monitor);
  status["receivers"] = receivers_json(monitor);
  status["daemon"] = json::object{{"store_error", text_or_null(printable(errors.store))},
                                  {"damaged_state", text_or_null(printable(errors.damaged_state))},
                                  {"reload_error", text_or_null(printable(errors.reload))},
                                  {"action_error", text_or_null(printable(errors.action))},
                                  {"buttons_error", text_or_null(printable(errors.buttons))},
                                  {"status_page_error", text_or_null(printable(monitor.fleet().status_page.error))},
                                  {"heartbeat_error", text_or_null(printable(errors.heartbeat))}};
  return status;
}

http::Response status(const http::Request& request, const Context& context) {
  const bool brief = !Parameters(request).text("brief").empty();
  return json_reply(200, status_json(context.monitor, context.health, context.now, brief));
}

http::Response open_incidents(const http::Request& request, const Context& context) {
  const std::string runner = Parameters(request).text("runner");
  json::object document;
  json::array& incidents = document["incidents"].emplace_array();
  for (const alert::Incident* incident : context.monitor.incidents()) {
    if (runner.empty() || incident->finding.names(runner)) incidents.push_back(to_json(*incident));
  }
  return json_reply(200, document);
}

}  // namespace runnerwatch::web

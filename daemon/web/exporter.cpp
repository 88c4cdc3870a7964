#include <prometheus/text_serializer.h>

#include "base/build_info.h"
#include "web/handlers.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

using metrics::Families;
using metrics::Family;

void collect_versions(Families& families, const fleet::Fleet& fleet) {
  Family& latest = families.gauge("latest_version_info", "The runner version that the fleet is held to.");
  if (const auto version = fleet.latest_version(fleet.policy.detect)) latest.add({{"version", version->text()}}, 1);
  Family& deadlines =
      families.gauge("version_deadline_timestamp_seconds", "When GitHub stops giving jobs to a version in use.");
  for (const auto& [version, cutoff] : fleet.versions.cutoffs) {
    if (cutoff.last_job) deadlines.add({{"version", version.text()}}, unix_seconds(*cutoff.last_job));
  }
}

void collect_sources(Families& families, const std::vector<fleet::SourceView>& sources) {
  Family& up = families.gauge("source_up", "Whether the last attempt to read a source succeeded.");
  Family& read_at = families.gauge("source_last_success_timestamp_seconds", "When a source was last read; 0 if never.");
  Family& gaps = families.gauge("source_gaps", "Repositories whose jobs or known runners can't be read.");
  for (const fleet::SourceView& source : sources) {
    const metrics::LabelValues labels{{"scope", source.scope}, {"source", name_of(source.kind)}};
    up.add(labels, source.health.up() ? 1 : 0);
    read_at.add(labels, unix_seconds(source.health.read_at()));
    if (source.essential())
      gaps.add(labels, static_cast<double>(std::ranges::count_if(source.unread, &fleet::Unread::hides_something)));
  }
}

void collect_requests(Families& families, const github::Poller& poller) {
  Family& requests = families.counter("github_requests_total", "Requests sent to GitHub, by the reply's status.");
  for (const auto& [key, count] : poller.request_counts()) {
    const auto& [endpoint, status] = key;
    requests.add({{"endpoint", info(endpoint).name}, {"code", status == 0 ? "error" : std::to_string(status)}},
                 static_cast<double>(count));
  }
  Family& remaining = families.gauge("github_rate_limit_remaining", "Requests left of GitHub's hourly limit.");
  for (const auto& [name, left] : poller.remaining()) remaining.add({{"credential", name}}, static_cast<double>(left));
}

void collect_outlook(Families& families, const fleet::Overview& overview) {
  Family& achieved = families.gauge("detection_delay_seconds", "How long a fault may now take to become an incident.");
  Family& late = families.gauge("detection_late_seconds", "By how much that exceeds the promised delay.");
  for (const fleet::Delay& delay : overview.visibility.delays()) {
    const metrics::LabelValues labels{{"scope", delay.scope}, {"fault", delay.fault}};
    achieved.add(labels, to_seconds(delay.achieved()));
    late.add(labels, to_seconds(delay.achieved() - delay.promised));
  }
  Family& expiry = families.gauge("credential_expiry_timestamp_seconds", "When a token expires, if it does.");
  for (const auto& [name, credential] : overview.fleet.credentials) {
    if (credential.expires) expiry.add({{"credential", name}}, unix_seconds(*credential.expires));
  }
}

void collect_notifications(Families& families, const core::Monitor& monitor, Time now) {
  Family& delivered = families.counter("notifications_total", "Messages that a receiver accepted.");
  Family& failed = families.counter("notifications_failed_total", "Attempts to send a message that failed.");
  Family& pending = families.gauge("notifications_pending", "Messages waiting to be sent.");
  Family& dropped = families.counter("notifications_dropped_total", "Messages that a receiver refused for good.");
  Family& up = families.gauge("receiver_up", "Whether the last attempt to send to a receiver succeeded; 1 before any.");
  for (const auto& [name, summary] : monitor.dispatcher().summaries()) {
    const metrics::LabelValues labels{{"receiver", name}};
    delivered.add(labels, static_cast<double>(summary.tally.delivered));
    failed.add(labels, static_cast<double>(summary.tally.failed_attempts));
    pending.add(labels, static_cast<double>(summary.pending));
    dropped.add(labels, static_cast<double>(summary.tally.dropped));
    up.add(labels, summary.tally.error.empty() ? 1 : 0);
  }
  const auto is_in_force = [&](const auto& entry) { return entry.second.starts <= now; };
  families.gauge("silences", "Silences in force.")
      .add({}, static_cast<double>(std::ranges::count_if(monitor.book().memory().silences, is_in_force)));
}

void collect_actions(Families& families, const core::Monitor& monitor, const fleet::Overview& overview) {
  Family& total = families.counter("actions_total", "Actions that have come to an outcome.");
  // At 0 from the start, so that the first of each shows as an increase.
  auto counts = monitor.actor().memory().ledger.counts;
  for (const actions::Kind kind : values_of<actions::Kind>()) {
    for (const actions::Outcome outcome : {actions::Outcome::done, actions::Outcome::failed})
      counts.try_emplace({kind, outcome});
  }
  for (const auto& [key, count] : counts)
    total.add({{"action", name_of(key.first)}, {"outcome", name_of(key.second)}}, static_cast<double>(count));
  families.gauge("runners_drained", "Runners that are out of service, which the other gauges leave out.")
      .add({},
           static_cast<double>(sum_of(overview.pools, [](const auto& pool) { return pool.second.drained.size(); })));
}

void collect_daemon_health(Families& families, const DaemonHealth& health) {
  families.gauge("state_up", "Whether the last attempt to store the state succeeded.")
      .add({}, health.store_error.empty() ? 1 : 0);
  families.gauge("state_damaged", "Whether a damaged state has been set aside since the start.")
      .add({}, health.set_aside.empty() ? 0 : 1);
  families.gauge("config_last_reload_successful", "Whether the last reload was taken; 1 before any.")
      .add({}, health.reload_error.empty() ? 1 : 0);
  families.gauge("loop_longest_stall_seconds", "The longest that one task has kept the others waiting.")
      .add({}, to_seconds(health.longest_stall));
  families.gauge("request_longest_stall_seconds", "The same, of requests to this listener alone.")
      .add({}, to_seconds(health.longest_stall_by_request));
  Family& webhooks = families.counter("webhooks_total", "Deliveries to the webhook listener, by what became of them.");
  for (const auto& [result, count] : health.webhooks) webhooks.add({{"result", result}}, static_cast<double>(count));
}

}  // namespace

http::Response metrics_page(const http::Request& /*request*/, const Context& context) {
  Families families("runnerwatch_");
  const core::Monitor& monitor = context.monitor;
  const fleet::Overview overview = monitor.overview(context.now);
  monitor.fleet_metrics().collect(families, overview, monitor.incidents());
  collect_versions(families, overview.fleet);
  collect_sources(families, overview.visibility.sources());
  collect_requests(families, monitor.poller());
  collect_outlook(families, overview);
  collect_notifications(families, monitor, context.now);
  collect_actions(families, monitor, overview);
  collect_daemon_health(families, context.health);
  families.gauge("build_info", "The version of runnerwatch.").add({{"version", program_version()}}, 1);
  auto all = families.release();
  if (context.process_metrics) std::ranges::move(context.process_metrics(), std::back_inserter(all));
  return reply(200, "text/plain; version=0.0.4; charset=utf-8", prometheus::TextSerializer().Serialize(all));
}

}  // namespace runnerwatch::web

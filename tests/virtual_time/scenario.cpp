#include "virtual_time/scenario.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <spdlog/spdlog.h>

#include "crypto/crypto.h"
#include "sim/shapes.h"
#include "store/past.h"
#include "web/routes.h"

namespace runnerwatch::test {
namespace {

const std::string slack_url = "https://slack.test/services/secret";

}  // namespace

Scenario::Scenario(Time start) : world(start), github(world), now_(world.now) {
  spdlog::set_level(spdlog::level::off);
  options.github = {.api_url = github.api_url, .credential = {sim::token}};
  options.policy.orgs = {"acme"};
  options.receivers = {{.name = "slack", .kind = notify::SlackOptions{slack_url}},
                       {.name = "hook", .kind = notify::WebhookOptions{"https://hook.test/"}}};
}

void Scenario::run_for(Duration duration) {
  if (!monitor_) {
    now_ = world.now - github_clock_lead;
    if (!state_file.empty()) store_ = std::make_unique<store::Store>(state_file);
    save_at_ = now_ + options.policy.interval / 4;
    monitor_ = std::make_unique<core::Monitor>(options, store_ ? store_->load() : core::State(), now_, ++starts_);
  }
  github.reply_time = latency;
  const Time end = now_ + duration;
  for (int steps_in_place = 0;; ++steps_in_place) {
    const Time next =
        std::min({monitor_->next_wake(now_), save_at_, replies_.empty() ? never : replies_.begin()->first});
    if (next > now_) steps_in_place = 0;
    if (steps_in_place > 1000) throw std::logic_error("the monitor spins: it asks to be woken at once, for ever");
    now_ = std::min(next, end);
    world.now = now_ + github_clock_lead;
    if (next > end) return;
    step();
  }
}

void Scenario::save_routinely() const {
  if (!store_) monitor_->history() = {};
  if (store_ && between_saves > 0s) store_->save_everything(*monitor_, now_ - keep_history);
  const bool saves_as_the_daemon_does = store_ && between_saves == 0s;
  save_at_ = now_ + (saves_as_the_daemon_does ? store_->save_routinely(*monitor_, now_ - keep_history)
                                              : std::max<Duration>(between_saves, options.policy.interval));
}

void Scenario::step() {
  if (now_ >= save_at_) return save_routinely();
  if (!replies_.empty() && replies_.begin()->first <= now_) replies_.extract(replies_.begin()).mapped()();
  core::Monitor::Step step = monitor_->advance(now_);
  if (store_ && between_saves == 0s) store_->save_before_sending(*monitor_, step.change, now_ - keep_history);
  if (store_ && !store_->error().empty()) core::Monitor::withhold(std::exchange(step.writes, {}), now_);
  std::ranges::move(step.writes, std::back_inserter(step.github));
  for (http::Call& call : step.github) {
    const std::string_view why = call.why;
    send(std::move(call), [&](const http::Request& request) {
      http::Response response = github.answer(request);
      charged_by_reason[why] += response.status == 304 ? 0 : 1;
      return response;
    });
  }
  for (http::Call& call : step.prometheus) send(std::move(call), prometheus);
  for (http::Call& call : step.receivers.requests)
    send(std::move(call), [&](const http::Request& request) {
      return request.url == sim::status_url ? status_page.answer(request)
                                            : inbox_at(request.url).answer(request, world.now);
    });
  std::ranges::move(step.receivers.commands, std::back_inserter(commands));
}

sim::Inbox& Scenario::inbox_at(const std::string& url) {
  if (url.starts_with(slack_bot.api_url)) return bot;
  if (url == pagerduty.url) return pager;
  return url == slack_url ? slack : hook;
}

void allow_actions(core::Options& options) {
  actions::Options& allowed = options.actions = {{sim::write_token}};
  allowed.rerun.emplace();
  allowed.comment.emplace();
  allowed.drain.emplace();
  allowed.prune.emplace();
}

void Scenario::crash(Duration down_for) {
  if (store_ && between_saves > 0s) store_->save_everything(*monitor_, now_ - keep_history);
  replies_.clear();
  monitor_.reset();
  store_.reset();
  world.now += down_for;
}

void Scenario::send(http::Call call, const std::function<http::Response(const http::Request&)>& server) {
  replies_.emplace(now_ + latency, [this, done = std::move(call.done), result = http::Result(server(call.request))] {
    done(result, now_);
  });
}

Duration Scenario::run_until(const std::function<bool()>& condition, Duration limit) {
  Duration taken{};
  for (run_for({}); taken < limit && !condition(); taken += 1s) run_for(1s);
  return taken;
}

Duration Scenario::time_to(std::string_view kind, Duration limit) {
  const auto is_of_kind = [&](const alert::Incident* incident) { return incident->finding.key.kind == kind; };
  return run_until([&] { return std::ranges::any_of(monitor_->incidents(), is_of_kind); }, limit);
}

http::Response Scenario::respond(const http::Request& request) const {
  const web::DaemonHealth health{store_ ? store_->error() : "", store_ ? store_->set_aside() : ""};
  web::Context context{*monitor_, health, access, login_codes, [] {}, [this] { save_routinely(); }, now_};
  if (store_) context.history = store::archive_in(state_file);
  context.keep_history = keep_history;
  const http::Response response = web::respond(request, context);
  return response.later ? response.later() : response;
}

http::Response Scenario::ask(const std::string& method, const std::string& path, const std::string& body) {
  http::Response response = respond({method, path, as_admin, body});
  run_for({});
  return response;
}

int Scenario::deliver(const std::string& payload) {
  web::WebhookCounts counts;
  const http::Headers headers{{"X-GitHub-Event", "workflow_job"},
                              {"X-Hub-Signature-256", crypto::signature("s3cret", payload)}};
  return web::receive_webhook({"POST", "/webhook", headers, payload}, "s3cret", *monitor_, counts, now_).status;
}

std::string Scenario::event_for(const sim::Job& job) const {
  return boost::json::serialize(sim::workflow_job_event(world, job));
}

std::string Scenario::get(const std::string& path) const { return respond({.url = path, .headers = as_admin}).body; }

int Scenario::status_of(const std::string& path) const { return respond({.url = path, .headers = as_admin}).status; }

std::vector<boost::json::value> Scenario::incidents(std::string_view kind) const {
  std::vector<boost::json::value> found;
  const boost::json::value document = boost::json::parse(get("/api/v1/incidents"));
  for (const auto& incident : document.at("incidents").as_array()) {
    if (kind.empty() || incident.at("kind").as_string() == kind) found.push_back(incident);
  }
  return found;
}

boost::json::value Scenario::incident(std::string_view kind) const {
  const auto found = incidents(kind);
  if (found.size() != 1)
    throw std::runtime_error(fmt::format("expected one {}, in {}", kind, get("/api/v1/incidents")));
  return found.front();
}

}  // namespace runnerwatch::test

#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

namespace json = boost::json;

// One runner at work, and a job that waits for it.
struct AtWork : Scenario {
  AtWork() {
    world.start(world.queue(gpu), world.add_runner("dgx-1", gpu));
    world.queue(gpu);
    run_for(1min);
  }

  std::string fleet_seen() const {
    const json::value status = json::parse(get("/api/v1/status"));
    return field(status, "pools") + field(status.at("queues").at(0), "jobs") + field(status, "incidents");
  }

  // Changes the JSON of each reply for the paths that end so.
  void rewrite(const std::string& path_end, const std::function<void(json::value&)>& change) {
    github.fault = [this, path_end, change](const sim::Target& target) -> std::optional<http::Response> {
      if (!target.path.ends_with(path_end)) return std::nullopt;
      json::value document = json::parse(sim::route(world, target).body);
      change(document);
      return http::Response{200, {}, json::serialize(document)};
    };
  }
};

}  // namespace

TEST_CASE_METHOD(AtWork, "a bad reply changes nothing, and its cause is in the status") {
  struct Row {
    std::function<void(http::Response&, const sim::Target&)> spoil;
    std::string cause;
  };
  const auto body = [](const std::string& text) { return [text](auto& reply, auto&) { reply.body = text; }; };
  const auto link_to = [](const std::string& host) {
    return [host](auto& reply, auto& target) {
      reply.headers = {{"Link", "<https://a.test>; rel=\"prev\""},
                       {"Link", "<" + host + target.path + ">; rel=\"next\""}};
    };
  };
  const std::string path = GENERATE("/actions/runners", "/actions/runs", "/jobs");
  const Row row = GENERATE_COPY(
      Row{[](auto& reply, auto&) { reply.body.resize(reply.body.size() / 2); }, "is cut short"},
      Row{body(""), "not JSON"}, Row{body("<html>"), "not JSON"}, Row{body("{\"a\": \"\xff\"}"), "in UTF-8"},
      Row{body("{}"), "is missing"},
      Row{body(R"({"runners": [{"id": 1}], "workflow_runs": [{"id": 1}], "jobs": [{"id": 1}]})"), "is missing"},
      Row{body("[]"), "expected an object"},
      Row{body(R"({"runners": 7, "workflow_runs": 7, "jobs": 7})"), "is of type int64, not array"},
      Row{body(std::string(33, '[')), "nested more than 32 deep"},
      Row{link_to("https://elsewhere.test"), "another host"}, Row{link_to(""), "in a circle"});
  // Runs are read only as far back as the last reading, so no link is followed.
  if (path == "/actions/runs" && row.cause == "in a circle") return;
  CAPTURE(path, row.cause);
  const std::string before = fleet_seen();
  github.fault = [&](const sim::Target& target) -> std::optional<http::Response> {
    if (!target.path.ends_with(path)) return std::nullopt;
    http::Response reply = sim::route(world, target);
    row.spoil(reply, target);
    return reply;
  };
  run_for(4min);
  CHECK(fleet_seen() == before);
  CHECK_CONTAINS(field(json::parse(get("/api/v1/status")), "sources"), row.cause);
  if (path == "/actions/runners") CHECK(metric(get("/metrics"), "source_up", {R"(source="runners")"}) == 0);
  CHECK(json::parse(get("/api/v1/status")).at("can_see") == false);
}

TEST_CASE_METHOD(AtWork, "a group that is said to select repositories, and has no list of them, denies nothing") {
  rewrite("/runner-groups", [](json::value& page) { page.at("runner_groups").at(0).at("visibility") = "selected"; });
  REQUIRE(time_to("queue_starved") <= queue_bound);
  CHECK(monitor().incidents().front()->finding.cause == "all_busy");
  CHECK(std::ranges::any_of(github.log, [](const auto& asked) { return asked.path.ends_with("/1/repositories"); }));
}

TEST_CASE_METHOD(AtWork, "new fields and unknown status words are no errors") {
  const auto [path, key] =
      GENERATE(std::pair{"/runners", "runners"}, std::pair{"/runs", "workflow_runs"}, std::pair{"/jobs", "jobs"});
  rewrite(path, [list = key](json::value& page) {
    page.as_object()["novelty"] = json::array{1, json::object{{"a", nullptr}}};
    for (json::value& entry : page.at(list).as_array()) {
      entry.as_object()["status"] = "hibernating";
      entry.as_object()["mood"] = 1.5;
    }
  });
  run_for(7min);
  CHECK(json::parse(get("/api/v1/status")).at("can_see") == true);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(AtWork, "a page that stands in for the API says nothing of the clock, the limit or the token") {
  const http::Headers headers{{"Date", "Fri, 01 Jan 2100 00:00:00 GMT"},
                              {"X-RateLimit-Limit", "1"},
                              {"X-RateLimit-Remaining", "0"},
                              {"X-RateLimit-Reset", "4102448400"},
                              {"GitHub-Authentication-Token-Expiration", "2026-03-03 09:00:00 UTC"}};
  github.fail("/", {200, headers, "<html>"});
  run_for(2min);
  CHECK(std::chrono::abs(monitor().fleet().github_clock_lead) < 2s);
  CHECK(metric(get("/metrics"), "github_rate_limit_remaining") > 4000);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(AtWork, "a repository that is listed under its account's new name is still watched") {
  rewrite("/acme/repos", [](json::value& repos) { repos.at(0).at("full_name") = "acme-renamed/app"; });
  REQUIRE_NOTHROW(run_for(6min));
  CHECK(github.count("/repos/acme-renamed/app/actions/runs") > 0);
}

TEST_CASE_METHOD(AtWork, "a run or a job from before all others is taken like any other") {
  rewrite("/actions/runs", [](json::value& page) { page.at("workflow_runs").at(0).at("run_attempt") = 0; });
  json::value hint = json::parse(event_for(world.queue(gpu)));
  world.queue(gpu);
  hint.at("workflow_job").at("created_at") = "0001-01-01T00:00:00Z";
  CHECK(deliver(json::serialize(hint)) == 202);
  REQUIRE_NOTHROW(run_for(11min));
  CHECK(metric(get("/metrics"), "queue_jobs").value() + metric(get("/metrics"), "ghost_jobs").value() == 3);
}

TEST_CASE_METHOD(AtWork, "a repository's name can't send the token to another path") {
  const std::string name = GENERATE("acme/../../user", "../x", "/x", "app", "enterprises/x");
  rewrite("/acme/repos", [&](json::value& repos) { repos.at(0).at("full_name") = name; });
  run_for(6min);
  CHECK_CONTAINS(get("/api/v1/status"), "is not OWNER/NAME");
  CHECK(monitor().fleet().repos.begin()->second.name == "acme/app");
}

TEST_CASE_METHOD(AtWork, "a job with endless labels is still a starved queue, and swells no series") {
  const std::size_t usual = get("/metrics").size();
  sim::Labels labels(500, std::string(2000, 'x'));
  for (std::size_t n = 0; n < labels.size(); ++n) labels[n].insert(0, std::to_string(n));
  const sim::Job& job = world.queue(labels, 1h);
  world.jobs.at(job.id).name.assign(1'000'000, 'n');
  run_for(2min);
  CHECK(field(incident("queue_starved"), "cause") == "no_matching_runner");
  CHECK(field(incident("queue_starved"), "runs_on").size() == 128 * 1025 - 1);
  CHECK(metric(get("/metrics"), "queue_jobs", {R"(runs_on="other")"}) == 1);
  CHECK(get("/metrics").size() < 2 * usual);
  CHECK(slack.messages.size() == 1);
  CHECK(monitor().fleet().runs.at(job.run->id).jobs.at(job.id).name.size() == 16384);
}

TEST_CASE_METHOD(AtWork, "a web page is not taken for Slack's word that it has a message") {
  slack.fault = http::Response{200, {}, "<html>Blocked</html>"};
  run_for(15min);
  CHECK_CONTAINS(get("/api/v1/status"), "a web page answered in place of Slack");
  slack.fault.reset();
  run_for(2min);
  CHECK(slack.messages.size() == 1);
}

TEST_CASE_METHOD(Scenario, "a status that is new to us is neither life nor death") {
  options.policy.pools = {{.name = "gpu", .labels = fleet::Labels({"gpu"}), .min_online = 1}};
  sim::Runner& runner = world.add_runner("dgx-1", gpu);
  run_for(1min);
  runner.listed_status = "hibernating";
  run_for(20min);
  CHECK(incidents().empty());
  const std::string page = get("/metrics");
  CHECK(metric(page, "runners", {R"(state="idle")"}) == 0);
  CHECK(metric(page, "runners", {R"(state="unknown")"}) == 1);
  CHECK_FALSE(metric(page, "runner_online"));
  CHECK(metric(page, "source_gaps") == 1);
  CHECK_CONTAINS(get("/api/v1/status"), "hibernating");

  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "unknown");
  runner.listed_status = "Offline";
  run_for(heartbeat_bound);
  runner.listed_status = "hibernating";
  run_for(20min);
  CHECK(incidents("heartbeat_lost").size() == 1);
}

}  // namespace runnerwatch::test

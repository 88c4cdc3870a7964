#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

const sim::Labels on_github{"ubuntu-latest"};

struct TwoPools : Scenario {
  TwoPools() { world.repo("app"); }

  void queue_in_both() {
    world.queue(gpu);
    world.queue(sim::linux_labels);
  }

  void run_a_hosted_job() { world.finish(world.start(world.queue(on_github), world.hosted_runner())); }

  void let_jobs_start(const sim::Labels& labels, sim::Runner& runner) {
    for (auto& [_, job] : world.jobs) {
      if (job.status == "queued" && job.labels == labels) world.finish(world.start(job, runner));
    }
  }

  Names causes_of_queues() const {
    Names kinds;
    for (const auto& queue : incidents("queue_starved")) {
      const auto all = incidents();
      const auto cause =
          std::ranges::find(all, field(queue, "caused_by"), [](const auto& each) { return field(each, "id"); });
      kinds.push_back(cause == all.end() ? "" : field(*cause, "kind"));
    }
    std::ranges::sort(kinds);
    return kinds;
  }

  sim::Runner& metal = world.add_runner("metal-1");
  sim::Runner& dgx = world.add_runner("dgx-1", gpu);
};

}  // namespace

TEST_CASE_METHOD(TwoPools, "GitHub is blamed for the queues beside idle runners, and for no other fault of that time") {
  sim::Runner& mac = world.add_runner("mac-1", {"mac"});
  run_for(2min);
  queue_in_both();
  for (const sim::Labels& labels : {on_github, {"mac"}, {"gpuu"}}) world.queue(labels);
  mac.online = false;
  run_for(20min);
  CHECK(field(incident("github_degraded"), "severity") == "warning");
  CHECK(causes_of_queues() == Names{"", "github_degraded", "github_degraded", "heartbeat_lost"});
  CHECK_LACKS(join(transcript_of(slack), ""), "restart the runner service");
}

TEST_CASE_METHOD(TwoPools, "GitHub is not blamed without the evidence") {
  run_for(2min);
  bool hosted_jobs_run = false;
  SECTION("its own runners take jobs") {
    hosted_jobs_run = true;
    world.queue({"ubuntu-18.04"});
    queue_in_both();
  }
  SECTION("nothing asks for its runners") { queue_in_both(); }
  SECTION("one pool is idle") {
    world.queue(gpu);
    world.queue(on_github);
  }
  SECTION("our runners are offline") {
    metal.online = dgx.online = false;
    queue_in_both();
    world.queue(on_github);
  }
  SECTION("the runners that take nothing are someone else's") {
    options.policy.detect.ignore_labels = {"depot-*"};
    reload();
    queue_in_both();
    world.queue({"depot-ubuntu"});
  }
  SECTION("a hosted job has been stuck for hours") {
    world.queue({"ubuntu-18.04"});
    run_for(3h);
    queue_in_both();
  }
  for (int minute = 0; minute < 60; minute += 4) {
    if (hosted_jobs_run) run_a_hosted_job();
    run_for(4min);
  }
  CHECK_FALSE(incidents("queue_starved").empty());
  CHECK(hook.incidents("firing", "github_degraded").empty());
}

TEST_CASE_METHOD(TwoPools, "a pool that is handed other jobs is no sign of an outage at GitHub") {
  sim::Runner& working = world.add_runner("metal-2");
  run_for(2min);
  queue_in_both();
  world.queue(on_github);
  const Duration length = GENERATE(as<Duration>(), 0s, 3min);
  for (int round = 0; round < 15; ++round) {
    sim::Job& job = world.start(world.queue(sim::linux_labels), working);
    run_for(length);
    world.finish(job);
    run_for(1min);
  }
  CHECK_FALSE(incidents("queue_starved").empty());
  CHECK(hook.incidents("firing", "github_degraded").empty());
}

TEST_CASE_METHOD(TwoPools, "a queue that is still stuck after GitHub has recovered is news") {
  run_for(2min);
  queue_in_both();
  world.queue(on_github);
  run_for(30min);
  let_jobs_start(on_github, world.hosted_runner());
  run_for(8min);
  CHECK(slack.messages.size() == 1);
  let_jobs_start(sim::linux_labels, metal);
  run_for(15min);
  CHECK(field(resolved(*this, "github_degraded"), "resolution") == "recovered");
  CHECK(causes_of_queues() == Names{""});
  REQUIRE(headers_of(slack) ==
          Names{"🟠 Warning: an outage at GitHub", "🔴 Critical, updated: queue starvation for gpu,self-hosted"});
  CHECK_CONTAINS(transcript_of(slack)[1], "restart the runner service");
  CHECK_CONTAINS(transcript_of(slack)[1], "What was behind it is over, but this goes on.");
}

TEST_CASE_METHOD(TwoPools, "a pool that dies and returns during GitHub's outage has a story of its own") {
  options.timing.resolve_after = GENERATE(Duration(0s), Duration(2min));
  run_for(2min);
  queue_in_both();
  world.queue(on_github);
  run_for(20min);
  dgx.online = false;
  run_for(20min);
  dgx.online = true;
  run_for(20min);
  const Names headers = headers_of(slack);
  CHECK(std::ranges::count_if(headers, [](const std::string& header) { return contains(header, "GitHub"); }) == 1);
  CHECK(headers.back() == "✅ Recovered from heartbeat loss in gpu,self-hosted");
  let_jobs_start(gpu, dgx);
  let_jobs_start(sim::linux_labels, metal);
  let_jobs_start(on_github, world.hosted_runner());
  run_for(20min);
  CHECK_CONTAINS(transcript_of(slack).back(), "At its worst (warning): GitHub is not handing out jobs");
}

TEST_CASE_METHOD(TwoPools, "a queue that was stuck before GitHub's outage is not put down to it") {
  world.add_runner("mac-1", {"mac"});
  world.queue({"mac"});
  run_for(2h);
  queue_in_both();
  world.queue(on_github);
  run_for(20min);
  CHECK(causes_of_queues() == Names{"", "github_degraded", "github_degraded"});
}

TEST_CASE_METHOD(TwoPools, "a receiver of critical incidents hears of the queues, and that there is nothing to mend") {
  options.receivers[0].route.min_severity = detect::Severity::critical;
  run_for(2min);
  queue_in_both();
  world.queue(on_github);
  run_for(30min);
  REQUIRE(headers_of(slack) == Names{"🔴 Critical: queue starvation in 2 queues"});
  CHECK_CONTAINS(transcript_of(slack)[0], "nothing to mend here");
  CHECK_CONTAINS(field(slack.messages[0].body, "text"), "because of an outage at GitHub");
}

TEST_CASE_METHOD(TwoPools, "the status page is read only if it is configured, with no token") {
  run_for(10min);
  CHECK(status_page.requests.empty());
  options.github.status_url = sim::status_url;
  reload();
  run_for(10min);
  CHECK(status_page.requests.size() <= 11);
  CHECK(status_page.requests.at(0).headers.empty());
  CHECK(incidents().empty());

  status_page.actions = "partial_outage";
  run_for(3min);
  CHECK(field(incident("github_degraded"), "summary") == "GitHub's status page reports a partial outage of Actions");
  status_page.actions = "operational";
  run_for(5min);
  CHECK(headers_of(slack) == Names{"🟠 Warning: an outage at GitHub", "✅ Recovered from an outage at GitHub"});
}

TEST_CASE_METHOD(TwoPools, "the status page explains one idle pool, unless hosted jobs run meanwhile") {
  options.github.status_url = sim::status_url;
  status_page.actions = "degraded_performance";
  run_for(2min);
  const bool hosted_jobs_run = GENERATE(false, true);
  world.queue(gpu);
  for (int minute = 0; minute < 20; minute += 2) {
    run_for(2min);
    if (hosted_jobs_run) run_a_hosted_job();
  }
  CHECK(causes_of_queues() == Names{hosted_jobs_run ? "" : "github_degraded"});
  CHECK(slack.messages.size() == 2);
}

TEST_CASE_METHOD(TwoPools, "a status page that can't be read says neither that GitHub is well nor that it isn't") {
  options.github.status_url = sim::status_url;
  status_page.actions = "major_outage";
  run_for(3min);
  status_page.fault = GENERATE(http::Response{503}, http::Response{200, {}, "<html>"},
                               http::Response{200, {}, R"({"components": []})"});
  run_for(25min);
  CHECK(field(incident("github_degraded"), "state") == "active");
  CHECK_FALSE(field(boost::json::parse(get("/api/v1/status")).at("daemon"), "status_page_error").empty());
  run_for(10min);
  CHECK(field(resolved(*this, "github_degraded"), "resolution") == "window_passed");
}

TEST_CASE_METHOD(TwoPools, "a queue that stays stuck stops being put down to GitHub once nothing speaks for that") {
  options.github.status_url = sim::status_url;
  run_for(2min);
  queue_in_both();
  Duration patience = 15min;
  std::function<void()> lose_the_evidence;
  SECTION("its status page is green again") {
    status_page.actions = "degraded_performance";
    lose_the_evidence = [&] { status_page.actions = "operational"; };
  }
  SECTION("the job that waited for its own runners is cancelled") {
    lose_the_evidence = [&, &hosted = world.queue(on_github)] { world.finish(hosted, "cancelled"); };
    patience = 35min;
  }
  run_for(20min);
  REQUIRE(causes_of_queues() == Names{"github_degraded", "github_degraded"});
  slack.messages.clear();
  lose_the_evidence();
  run_for(8min);
  CHECK(slack.messages.empty());
  run_for(patience - 8min);
  CHECK(incidents("github_degraded").empty());
  CHECK_CONTAINS(transcript_of(slack).back(), "restart the runner service");
}

TEST_CASE_METHOD(TwoPools, "runners that drop during GitHub's outage are one story, or none if they are back at once") {
  options.receivers.push_back({.name = "oncall", .kind = pagerduty});
  options.timing.group_wait = 2min;
  std::vector<sim::Runner*> runners(12);
  for (std::size_t n = 0; n < runners.size(); ++n)
    runners[n] = add_runners(world, 1, {fmt::format("pool-{}", n)}).front();
  run_for(2min);
  for (const sim::Runner* runner : runners) world.queue(runner->labels);
  world.queue(on_github);
  run_for(20min);
  const bool is_a_blip = GENERATE(false, true);
  set_online(runners, false);
  run_for(1min);
  set_online(runners, is_a_blip);
  run_for(15min);
  std::set<std::string> pages;
  for (const auto& message : pager.messages) pages.insert(field(message.body, "dedup_key"));
  CHECK(pages.size() == (is_a_blip ? 1 : 2));
  CHECK(slack.messages.size() <= (is_a_blip ? 1 : 3));
}

}  // namespace runnerwatch::test

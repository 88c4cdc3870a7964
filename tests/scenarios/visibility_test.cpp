#include "base/collections.h"
#include "base/text.h"
#include "detect/detector.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

struct Sighted : Scenario {
  Sighted() {
    options.policy.pools = {{.name = "big", .labels = fleet::Labels({"big"}), .min_online = 1}};
    for (const char* name : {"app", "api", "web"}) world.repo(name);
    run_for(2min);
    REQUIRE(summaries() == Names{});
  }

  Names summaries() const {
    Names all;
    for (const auto& each : incidents()) all.push_back(field(each, "summary"));
    return all;
  }

  sim::Runner& runner = world.add_runner("metal-1");
  sim::Runner& peer = world.add_runner("peer-1");
  sim::Runner& big = world.add_runner("big-1", {"big", "self-hosted"});
};

struct FaultOfKind {
  std::string_view kind;
  Names unseen_without;   // The sources whose loss keeps it from opening,
  Names unended_without;  // and from ending.
  std::function<void(Sighted&)> cause;
  std::function<void(Sighted&)> mend;
};

void drop_off_again_and_again(Sighted& fleet) {
  for (int turn = 1; turn <= 10; ++turn) {
    fleet.runner.online = turn % 2 == 0;
    fleet.run_for(90s);
  }
}

void end_a_job(Sighted& fleet, const std::string& conclusion, const Names& annotations) {
  fleet.world.finish(fleet.world.start(fleet.world.queue({"self-hosted"}), fleet.runner), conclusion, annotations);
}

// Each round has a job in each of three repositories on `runner`, and on a peer that takes five minutes or as long.
void play_rounds(Sighted& fleet, int rounds, Duration length, bool is_alone) {
  for (int n = 0; n < rounds; ++n) {
    fleet.run_for(length);
    for (const char* repo : {"app", "api", "web"}) {
      for (sim::Runner* runner : {&fleet.peer, &fleet.runner}) {
        sim::Job& job = fleet.world.start(fleet.world.queue(fleet.world.add_run(repo), {"self-hosted"}), *runner);
        job.name = "test";
        job.created = *job.started -= is_alone && runner == &fleet.peer ? 5min : length;
        fleet.world.finish(job);
      }
    }
  }
}

FaultOfKind slowness(std::string_view kind, const Names& needs, bool is_alone) {
  return {kind, needs, needs,
          [=](Sighted& s) {
            play_rounds(s, 8, 5min, is_alone);
            play_rounds(s, 3, 12min, is_alone);
          },
          [=](Sighted& s) { play_rounds(s, 2, 5min, is_alone); }};
}

std::vector<FaultOfKind> a_fault_of_each_kind() {
  const Names both{"runners", "jobs"};
  return {
      {"monitor_blind",
       {},
       both,
       [](Sighted& s) { s.github.accepted_token = "another"; },
       [](Sighted& s) { s.github.accepted_token = sim::token; }},
      {"monitor_late",
       {"runners", "jobs", "repositories"},
       {},
       [](Sighted& s) {
         s.options.github.max_requests_per_minute = 10;
         add_repos(s.world, 200);
         s.reload();
       },
       [](Sighted& s) {
         s.options.github.max_requests_per_minute = 600;
         s.reload();
       }},
      {"heartbeat_lost",
       {"runners"},
       {"runners"},
       [](Sighted& s) { s.runner.online = false; },
       [](Sighted& s) { s.runner.online = true; }},
      {"heartbeat_lost",
       {"jobs", "annotations"},
       both,
       [](Sighted& s) { end_a_job(s, "failure", {sim::said::lost}); },
       [](Sighted&) {}},
      {"never_online",
       {"runners"},
       {"runners"},
       [](Sighted& s) { s.world.add_runner("metal-2").online = false; },
       [](Sighted& s) { s.world.runners.rbegin()->second->online = true; }},
      {"pool_degraded",
       {"runners"},
       {"runners"},
       [](Sighted& s) { s.world.remove(s.big); },
       [](Sighted& s) { s.world.add_runner("big-2", {"big", "self-hosted"}); }},
      {"github_degraded",
       {"runners", "jobs"},
       {"jobs"},
       [](Sighted& s) {
         for (const sim::Labels& labels : {sim::linux_labels, {"big"}, {"ubuntu-latest"}}) s.world.queue(labels);
       },
       [](Sighted& s) {
         for (auto& [_, job] : s.world.jobs) s.world.finish(job, "cancelled");
       }},
      {"queue_starved",
       {"jobs"},
       {"jobs"},
       [](Sighted& s) { s.world.queue(gpu); },
       [](Sighted& s) { s.world.finish(s.world.jobs.rbegin()->second, "cancelled"); }},
      {"runner_outdated",
       {"runners"},
       both,
       [](Sighted& s) { s.runner.version = "2.317.0"; },
       [](Sighted& s) { s.runner.version = s.world.latest_version; }},
      {"runner_flapping", {"runners"}, {"runners"}, drop_off_again_and_again, [](Sighted&) {}},
      {"runner_stuck", both, both, [](Sighted& s) { s.runner.busy = true; }, [](Sighted& s) { s.runner.busy = false; }},
      {"runner_failing", both, both, [](Sighted& s) { end_a_job(s, "failure", {sim::said::disk_full}); },
       [](Sighted& s) { end_a_job(s, "success", {}); }},
      {"pool_failing",
       {"jobs"},
       {"jobs"},
       [](Sighted& s) {
         for (int n = 0; n < 6; ++n)
           s.world.finish(s.world.start(s.world.queue({"k8s"}), s.world.add_pod("k8s")), "failure").last_step =
               "Set up runner";
       },
       [](Sighted& s) {
         for (int n = 0; n < 6; ++n) s.world.finish(s.world.start(s.world.queue({"k8s"}), s.world.add_pod("k8s")));
       }},
      slowness("runner_slow", both, true),
      slowness("pool_slow", {"jobs"}, false),
      {"credential_expiring",
       {},
       {},
       [](Sighted& s) { s.github.token_expiration = "2026-03-04 10:00:00 UTC"; },
       [](Sighted& s) { s.github.token_expiration = "2027-03-04 10:00:00 UTC"; }},
  };
}

// What the paths of each source's reads have in them.
const std::map<std::string, std::string> paths_of_sources{
    {"runners", "/actions/runners"},  {"jobs", "/actions/runs"},       {"repositories", "/orgs/acme/repos"},
    {"versions", "/releases/latest"}, {"annotations", "/annotations"}, {"groups", "/runner-groups"}};

}  // namespace

TEST_CASE("every detector has a fault in visibility_test.cpp") {
  const auto faults = a_fault_of_each_kind();
  for (const detect::Detector& detector : detect::detectors()) {
    // These take days to open, so usual_waits_test.cpp and drain_test.cpp have them.
    if (detector.kind == "pool_undersized" || detector.kind == "out_of_service") continue;
    INFO(detector.kind);
    CHECK(std::ranges::count(faults, detector.kind, &FaultOfKind::kind) > 0);
  }
}

TEST_CASE_METHOD(Sighted, "an incident opens and ends without any source but those that it needs") {
  const FaultOfKind fault = GENERATE(from_range(a_fault_of_each_kind()));
  const auto lost = GENERATE(from_range(paths_of_sources));
  CAPTURE(fault.kind, lost.first);
  REQUIRE(detect::detector_of(fault.kind));
  SECTION("the source is lost first") {
    github.fail(lost.second, {503});
    run_for(11min);
    fault.cause(*this);
    const bool went_unseen = time_to(fault.kind) == 1h;
    CHECK(went_unseen == holds(fault.unseen_without, lost.first));
  }
  SECTION("the source is lost while the incident is open") {
    fault.cause(*this);
    REQUIRE(time_to(fault.kind) < 1h);
    github.fail(lost.second, {503});
    run_for(11min);
    fault.mend(*this);
    run_for(1h);
    const bool is_still_open = !incidents(fault.kind).empty();
    CHECK(is_still_open == holds(fault.unended_without, lost.first));
    github.fault = {};
    // These end only by jobs that are seen to go well.
    if (fault.kind.ends_with("_failing") || fault.kind.ends_with("_slow")) fault.mend(*this);
    run_for(1h);
    CHECK(summaries() == Names{});
  }
}

TEST_CASE_METHOD(Sighted, "a repository whose own runners are refused hides nothing of the organisation's") {
  sim::Runner& own = world.add_runner("own-1", gpu);
  own.owner = "acme/app";
  world.start(world.queue(gpu), own);
  run_for(10min);
  REQUIRE(metric(get("/metrics"), "runners") == 4);
  github.fail("/repos/acme/app/actions/runners", sim::error_reply(403, "No"));
  run_for(5min);
  runner.online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
}

}  // namespace runnerwatch::test


#include "scenarios/asked.h"

namespace runnerwatch::test {
namespace {

struct LookUps : Stored {
  boost::json::value json(const std::string& path) const { return boost::json::parse(get("/api/v1/" + path)); }

  // That field of each row, from page to page.
  Names all_of(const std::string& path, const char* rows, const char* key) const {
    Names found;
    for (boost::json::value page{{"next", ""}}; !page.at("next").is_null();) {
      page = json(path + "&after=" + field(page, "next"));
      for (const auto& row : page.at(rows).as_array()) found.push_back(field(row, key));
    }
    return found;
  }
};

}  // namespace

TEST_CASE_METHOD(LookUps, "runners are found by part of a name, pool or repository, and paged") {
  const auto runners = add_runners(world, 1200);
  sim::Runner& dgx = world.add_runner("DGX 1+&é", gpu);
  run_for(5min);
  const sim::Job& job = world.start(world.queue(gpu), dgx);
  runners[6]->online = false;
  run_for(5min);

  Names names = all_of("runners?q=", "runners", "name");
  CHECK(json("runners").at("runners").as_array().size() == 1000);
  sort_unique(names);
  CHECK(names.size() == 1201);
  CHECK(all_of("runners?limit=7&q=METAL-11", "runners", "name").size() == 111);
  for (const std::string query : {"q=dgx+1%2B%26", "q=GPU,", "q=acme/app", "state=busy", "name=dgx%201%2B%26%C3%A9"})
    CHECK(all_of("runners?limit=1&" + query, "runners", "name") == Names{dgx.name});
  const auto busy = json("runners?q=dgx").at("runners").at(0);
  CHECK(busy.at("job").at("id") == job.id);
  CHECK(field(busy, "since") == iso_time(*job.started));
  CHECK(field(json("runners?name=metal-7").at("runners").at(0), "state") == "offline");
  for (const char* bad : {"runners?after=x", "runners?limit=0", "runners?state=dead", "runners?q=%zz", "jobs?after=x",
                          "jobs?status=red", "history/usage?runner=a", "history/jobs?order=x", "pool", "report?days=0"})
    CHECK(status_of(std::string("/api/v1/") + bad) == 400);
}

TEST_CASE_METHOD(LookUps, "a waiting job says why, where it stands and who holds its runners, before it is overdue") {
  const auto runners = add_runners(world, 3, gpu);
  sim::Run& big = world.add_run("big");
  sim::Run& small = world.add_run("small");
  for (sim::Runner* runner : runners) world.start(world.queue(runner == runners[0] ? small : big, gpu), *runner);
  world.start(world.queue(sim::linux_labels), world.add_runner("other-pool"));
  world.queue(big, gpu, 2min);
  world.queue(big, gpu, 90s);
  const sim::Job& mine = world.queue(world.add_run("mine"), gpu, 1min);
  world.queue(big, gpu);
  world.queue(world.add_run("typo"), {"gpuu"});
  world.queue({"ubuntu-latest"});
  world.queue(world.add_run("held"), gpu, 2h).status = "waiting";
  world.queue(big, {"gpu"}, 3min);
  run_for(1min);

  const auto job = json(fmt::format("jobs?q=/runs/{}/", mine.run->id)).at("jobs").at(0);
  CHECK(job.at("id") == mine.id);
  for (const std::string& end : Names{"%3Fpr=12", "/attempts/1", fmt::format("/job/{}%23step:1:1", mine.id)})
    CHECK(all_of(fmt::format("jobs?q=acme/mine/actions/runs/{}{}", mine.run->id, end), "jobs", "id") ==
          Names{std::to_string(mine.id)});
  CHECK(field(job, "cause") == "all_busy");
  CHECK(job.at("wait_seconds") == 120);
  CHECK(job.at("older_jobs") == 2);
  CHECK(job.at("older_rivals") == 1);
  CHECK(all_of("jobs?q=held", "jobs", "since") == Names{iso_time(world.now - 121min)});
  REQUIRE(job.at("held_by").as_array().size() == 2);
  CHECK(job.at("held_by").at(0).at("run_id") == big.id);
  CHECK(job.at("held_by").at(0).at("runners") == 2);
  CHECK(all_of("jobs?q=typo", "jobs", "cause") == Names{"no_matching_runner"});
  CHECK(all_of("jobs?q=held", "jobs", "status") == Names{"waiting"});
  CHECK(all_of("jobs?limit=3", "jobs", "id").size() == 11);
  CHECK(incidents().empty());

  world.finish(*small.jobs[0]);
  run_until([&] { return json("runners?state=idle").at("total") == 1; }, 2min);
  CHECK(all_of("jobs?q=mine", "jobs", "cause") == Names{"runner_free"});
}

TEST_CASE_METHOD(LookUps,
                 "an incident keeps its address, its timeline and who was told, through a restart and its end") {
  const auto runners = add_runners(world, 6, gpu);
  run_for(1min);
  runners[0]->online = false;
  run_for(10min);
  const std::string id = field(incident("heartbeat_lost"), "id");
  crash();
  set_online(runners, false);
  hook.fault = http::Response{400};
  run_for(20min);
  CHECK(field(json("incidents/" + id), "state") == "active");
  hook.fault.reset();
  set_online(runners, true);
  run_for(10min);
  crash();
  run_for(1min);

  const auto ended = json("incidents/" + id);
  CHECK(field(ended, "state") == "ended");
  CHECK(list(ended, "runners").size() == 6);
  std::map<std::string, Names> lines;
  for (const auto& line : ended.at("timeline").as_array())
    lines[field(line, "receiver")].push_back(field(line, "kind") +
                                             (line.at("receiver").is_null() ? "" : " " + field(line, "text")));
  CHECK(lines[""] == Names{"began", "opened", "severity", "clearing", "ended"});
  CHECK(lines["slack"] == Names{"told firing", "told updated", "told resolved"});
  CHECK(holds(lines["hook"], "not_told updated"));
  for (const std::string& filter : Names{"runner=metal-6", "q=metal-6&story=" + id})
    CHECK(all_of("history/incidents?" + filter, "rows", "id") == Names{id});
  CHECK(all_of("history/incidents?q=Heartbeat+lost", "rows", "id") == Names{id});
  CHECK(all_of("history/incidents?runner=metal", "rows", "id").empty());

  keep_history = 1h;
  run_for(2h);
  CHECK(status_of("/api/v1/incidents/" + id) == 404);
  CHECK(query("SELECT (SELECT count(*) FROM past_timelines) + (SELECT count(*) FROM past_incident_runners)") == 0);
}

TEST_CASE_METHOD(LookUps, "the history of jobs is filtered by runner and repository, in either order") {
  const auto runners = add_runners(world, 2);
  add_repos(world, 2);
  run_for(1min);
  Names ids;
  for (int n = 0; n < 10; ++n) {
    sim::Run& run = world.add_run(fmt::format("repo-{}", n / 5));
    ids.push_back(std::to_string(
        world.finish(world.start(world.queue(run, sim::linux_labels), *runners[n % 2]), n == 4 ? "failure" : "success")
            .id));
    if (n % 3 == 0) run_for(5min);
  }
  run_for(5min);
  CHECK(all_of("history/jobs?limit=2&runner=Metal-1&repo=ACME/repo-0", "rows", "id") == Names{ids[0], ids[2], ids[4]});
  CHECK(all_of("history/jobs?limit=2&order=newest", "rows", "id") == Names(ids.rbegin(), ids.rend()));
  CHECK(all_of("history/jobs?conclusion=failure", "rows", "id") == Names{ids[4]});
}

TEST_CASE_METHOD(LookUps,
                 "a pool's plot has the waits of the queues that it serves, and is blank where nobody watched") {
  const auto runners = add_runners(world, 2, {"self-hosted", "gpu", "a100"});
  world.start(world.queue(gpu), *runners[0]);
  run_for(1h);
  crash(1h);
  runners[1]->online = false;
  for (int n = 0; n < 3; ++n) world.queue(gpu);
  run_for(1h);
  const auto pool = json("pool?scope=acme&name=a100,gpu,self-hosted&since=3h");
  const auto at = [&](std::size_t minute) {
    const auto& point = pool.at("points").at(minute / 5);
    const auto whole = [&](const char* key) {
      return point.at(key).is_null() ? -1 : std::lround(point.at(key).to_number<double>());
    };
    return std::vector{whole("busy"), whole("idle"), whole("offline"), whole("waiting")};
  };
  CHECK(at(30) == std::vector<long>{1, 1, 0, 0});
  CHECK(at(90) == std::vector<long>{-1, -1, -1, -1});
  CHECK(at(150) == std::vector<long>{1, 0, 1, 3});
  CHECK_CONTAINS(field(pool, "incidents"), "queue_starved");
}

TEST_CASE_METHOD(Asked, "looking at a runner has its job read at once") {
  options.policy.detect.queue_wait = 1h;
  sim::Runner& pod = world.add_pod("k8s");
  sim::Job& job = world.start(world.queue({"k8s"}), pod);
  for (int n = 0; n < 300; ++n) world.add_run().forced_status = "completed";
  run_for(10min);
  const std::string path = "runners?name=" + pod.name;
  run_until([&] { return monitor().fleet().runs.at(job.run->id).health.read_at() < world.now - 70s; }, 10min);
  json(path);
  run_for(2s);
  CHECK(*parse_iso_time(field(json(path).at("runners").at(0), "job_seen_at")) >= world.now - 3s);
}

}  // namespace runnerwatch::test

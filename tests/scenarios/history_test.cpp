#include <SQLiteCpp/Statement.h>

#include "net/client.h"
#include "net/server.h"
#include "scenarios/asked.h"
#include "store/past.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Stored, "the history has a job's runner, run and commit, and an ended incident whole") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  sim::Job& job = world.start(world.queue({"self-hosted"}), runner);
  job.name = "build (it's 1)";
  run_for(2min);
  world.finish(job, "failure", {sim::said::lost});
  run_for(1h);
  CHECK(query(fmt::format("SELECT count(*) FROM past_jobs WHERE runner = 'metal-1' AND name = 'build (it''s 1)' AND "
                          "workflow = 'CI' AND run = {0} AND attempt = 1 AND sha = '{0:040x}' AND url LIKE '%/job/{1}'",
                          job.run->id, job.id)) == 1);
  CHECK(query("SELECT body ->> '$.finding.jobs[0].run' FROM past_incidents") == job.run->id);
  CHECK(query("SELECT body ->> '$.finding.runners[0].id' FROM past_incidents") == runner.id);
  CHECK(query("SELECT body ->> '$.ending.outcome' LIKE 'No more runners%' FROM past_incidents") == 1);

  const SQLite::Database database(state_file);
  for (const std::string column : {"runner", "repo"}) {
    SQLite::Statement plan(database, "EXPLAIN QUERY PLAN SELECT * FROM past_jobs WHERE at > 0 AND " + column + " = ?");
    REQUIRE(plan.executeStep());
    CHECK_CONTAINS(plan.getColumn("detail").getString(), "past_jobs_by_" + column);
  }
}

TEST_CASE_METHOD(Stored, "the history is read while it is written and checkpointed", "[threads]") {
  sim::Runner& runner = world.add_runner("metal-1");
  // Only a large fleet has its checkpoints on a thread.
  for (int n = 0; n < 210; ++n) world.queue(gpu).status = "waiting";
  run_for(5min);
  REQUIRE(monitor().fleet().is_large());
  net::Loop loop;
  net::Timer meanwhile(loop);
  const net::Server server(loop, {"127.0.0.1", "0"}, [&](const http::Request&) {
    meanwhile.after({}, [&] { run_for(5min); });
    return http::Response{.later = [file = state_file] {
      return http::Response{.body = boost::json::serialize(store::archive_in(file)->page({.limit = 100}))};
    }};
  });
  net::Client client(loop, {});
  std::size_t rows = 0;
  for (std::size_t round = 1; round <= 30; ++round) {
    world.finish(world.start(world.queue({"self-hosted"}), runner));
    client.send({.url = "http://" + server.address().text()}, [&](const http::Result& result) {
      rows = boost::json::parse(std::get<http::Response>(result).body).at("rows").as_array().size();
      loop.stop();
    });
    loop.run();
    REQUIRE(rows <= round);
    REQUIRE(rows + 3 >= round);
  }
  CHECK(metric(get("/metrics"), "state_up") == 1);
}

TEST_CASE_METHOD(Stored, "pruning the history gives the disk its room back, also in a file of an earlier release") {
  keep_history = 1h;
  run_for(1min);
  crash();
  if (GENERATE(false, true)) change("PRAGMA auto_vacuum = NONE; VACUUM");
  change(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000) "
      "INSERT INTO past_timelines (at, incident, story, kind, text) SELECT i, 'a', 'a', 'a', hex(zeroblob(1000)) FROM "
      "n");
  const auto pages = query("PRAGMA page_count");
  run_for(20min);
  CHECK(query("PRAGMA page_count") < pages / 4);
}

TEST_CASE_METHOD(Stored, "the history holds each job once, with utilisation and incidents, and is pruned") {
  keep_history = 2h;
  const auto runners = add_runners(world, 2);
  run_for(1min);
  sim::Job& job = world.queue({"linux"});
  run_for(15min);
  world.start(job, *runners[0]);
  run_for(20min);
  world.finish(job, "failure", {sim::said::exit_1});
  run_for(5min);
  crash();
  run_for(5min);
  CHECK(query("SELECT count(*) FROM past_jobs") == 1);
  CHECK(query("SELECT (started - queued) / 60000 FROM past_jobs WHERE cause = 'job_failed'") == 15);
  CHECK(query("SELECT (at - started) / 60000 FROM past_jobs") == 20);
  CHECK(query("SELECT round(sum(busy) / 60000.0) FROM past_usage") == 20);
  CHECK(query("SELECT max(most_queued) FROM past_usage") == 1);
  CHECK(query("SELECT count(*) FROM past_incidents WHERE resolution = 'recovered'") == 1);

  run_for(2h);
  CHECK(query("SELECT (SELECT count(*) FROM past_jobs) + (SELECT count(*) FROM past_incidents)") == 0);
  CHECK(query("SELECT count(*) FROM past_usage") == 24);
  CHECK(query("SELECT (SELECT count(*) FROM outbox) + (SELECT count(*) FROM told) + (SELECT count(*) FROM runs)") == 0);
}

TEST_CASE_METHOD(Asked, "the list of incidents finds any runner and the title, and has a row for each story") {
  std::vector<sim::Runner*> runners = add_runners(world, 12);
  for (const char* label : {"a", "b", "c"}) runners.push_back(add_runners(world, 1, {label}).front());
  run_for(2min);
  set_online(runners, false);
  run_for(10min);
  set_online(runners, true);
  run_for(10min);
  CHECK(json("history/incidents?q=METAL-9").at("rows").as_array().size() == 1);
  CHECK(json("history/incidents?q=heartbeat+loss+in").at("rows").as_array().size() == 4);
  CHECK(json("history/incidents?q=metal-9++heartbeat").at("rows").as_array().size() == 1);
  CHECK(json("history/incidents?q=metal-9+starved").at("rows").as_array().empty());
  const auto leads = json("history/incidents?leads=1").at("rows").as_array();
  REQUIRE(leads.size() == 1);
  CHECK(leads[0].at("incidents_in_story") == 4);
}

}  // namespace runnerwatch::test

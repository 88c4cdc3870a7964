#include <SQLiteCpp/Statement.h>

#include "net/client.h"
#include "net/server.h"
#include "scenarios/stored.h"
#include "store/archive.h"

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

}  // namespace runnerwatch::test

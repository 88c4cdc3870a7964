#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "runner and report print a runner and the week before the first start") {
  more_config = "pools: [{name: metal, labels: [linux], cost_per_hour: 2.5}]";
  act([&] {
    sim::Runner& runner = world.add_runner("Metal 1");
    world.now -= 2 * one_day;
    for (const char* conclusion : {"failure", "failure", "success"}) {
      sim::Job& job = world.start(world.queue(world.add_run("ml"), sim::linux_labels), runner);
      world.now += 1h;
      world.finish(job, conclusion).name = "lint\x1b[2J";
    }
    world.now += 2 * one_day - 3h;
    world.start(world.queue(sim::linux_labels), runner).name = "train";
  });
  start();
  const auto ask = [&](Names words) {
    words.insert(words.begin(), program);
    words.insert(words.end(), {"--listen", address});
    return Process(words, environment).wait();
  };
  REQUIRE(eventually([&] { return contains(ask({"report", "--by", "repo"}).out, "7.50"); }));
  CHECK_CONTAINS(ask({"report", "--by", "workflow"}).out, "acme/ml: CI");
  const std::string report = ask({"report"}).out;
  for (const char* part : {"only the jobs are filled in", "In all: 3 jobs and 3.0 runner-hours, at a cost of 7.50",
                           "STARTED IN TIME", "The runners that fail most", "66.6%"})
    CHECK_CONTAINS(report, part);
  CHECK(ask({"report", "--by", "team"}).code == 64);

  const std::string shown = ask({"runner", "metal 1"}).out;
  for (const char* part :
       {"Metal 1: busy since", "version 2.319.0", "UTC: train in acme/app", "failure", "no incident"})
    CHECK_CONTAINS(shown, part);
  CHECK_LACKS(shown, "\x1b");
  const auto absent = ask({"runner", "etal"});
  CHECK(absent.code == 1);
  CHECK_CONTAINS(absent.err, "like it: Metal 1");

  act([&] { github.fail("/actions/runners", sim::error_reply(503, "Down")); });
  CHECK(eventually([&] { return contains(ask({"runner", "metal 1"}).out, "its list can't be read now"); }));
  stop();
}

}  // namespace runnerwatch::test

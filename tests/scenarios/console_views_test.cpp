#include "scenarios/page.h"
#include "showcase/company.h"

namespace runnerwatch::test {
namespace {

// Two weeks on, in the afternoon: the GPU machine is dead, and the Macs are taken.
struct Showcase : Page {
  Showcase() {
    options.policy.interval = 1min;
    between_saves = 6h;
    company.play_past(world.now + 15 * one_day + 4h);
    between_saves = {};
    company.makes_runs = true;
    company.work_for(1h);
    company.lose({company.dgx});
    sim::Run& training = world.add_run("trainer");
    for (const char* name : {"train (small)", "train (large)"}) world.queue(training, showcase::gpu_labels).name = name;
    world.cutoffs["2.318.0"] = world.now + 30 * one_day;
    company.macs[1]->version = "2.318.0";
    company.work_for(25min);
    company.makes_runs = false;
    browser.set_zone("Europe/Berlin");
  }

  // Whether the plot has that much of this colour in it.
  bool is_painted(int red, int green, int blue) const {
    return browser.run(R"(
      const canvas = document.querySelector("canvas");
      const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height * 0.8);
      return data.filter((_, at) => at % 4 === 0 && [0, 1, 2].every((n) => data[at + n] === arguments[n])).length > 20;)",
                       {red, green, blue}) == true;
  }

  showcase::Company company{*this};
};

}  // namespace

TEST_CASE_METHOD(Showcase, "the page's views for the operator and for whoever pays") {
  open();
  shows({"its only runner is offline", "Queues", "builders", "behind 2.319.0"});
  check_looks("fleet");

  browser.click("builders");
  shows({"The last day", "3 runners have stopped answering", "build-6"});
  check_looks("pool-day");
  CHECK(is_painted(0xd6, 0x45, 0x4e));  // Offline.
  CHECK(is_painted(0xb8, 0x1f, 0x2a));  // The mark of a critical incident.
  browser.click("Week");
  shows({"The last week", "6 runners have stopped answering"});
  check_looks("pool-week");

  browser.run("[...document.links].find((link) => link.text === 'build-4').click()");
  shows({"2.319.0", "Recent jobs", "Recent failures", "Past incidents"});
  check_looks("runner");

  browser.click("Incidents");
  shows({"Open", "Ended", "gpuu", "were evicted"});
  check_looks("history");
  browser.type("#filter", "EVICTED" + Browser::enter);
  REQUIRE(eventually([&] { return !contains(browser.text(), "gpuu") && contains(browser.text(), "were evicted"); }));
  browser.click("were evicted");
  shows({"what their machines show", "Its pod was evicted from node-3", "5 jobs failed",
         "runnerwatch lost-jobs --incident"});
  check_looks("incident-ended");

  browser.click("Report");
  shows({"The history has gaps", "nothing was watched", "acme/trainer", "End to end", "Lost communication", "build-4",
         "mac-old"});
  check_looks("report");
  CHECK(is_painted(0x35, 0x77, 0xd4));
  browser.click("30 days");
  shows({"only the jobs are filled in", "no whole period to compare"});

  open("runbook.md#queue_starved");
  shows({"The jobs of one queue aren't getting runners"});
  CHECK(browser.run("return Math.abs(document.getElementById('doc-queue_starved').getBoundingClientRect().top) < 5") ==
        true);
  check_looks("runbook");
  browser.click("its cause");
  shows({"Why a queue starves"});
  for (const char* address : {"#incident-000000000000", "#nonsense", "#docs/../metrics", "#runner/%zz"}) {
    open(address);
    shows({"Nothing to show"});
  }
}

TEST_CASE_METHOD(Page, "the page's one search box tells a developer why a job waits or failed") {
  const auto runners = add_runners(world, 3, gpu);
  run_for(1min);
  sim::Run& red = world.add_run("trainer");
  world.finish(world.start(world.queue(red, gpu), *runners[0]), "failure", {sim::said::disk_full}).name = "pack";
  world.finish(world.start(world.queue(red, gpu), *runners[1]), "failure", {sim::said::exit_1}).name = "unit tests";
  sim::Run& holder = world.add_run("big");
  holder.workflow = "Nightly";
  for (sim::Runner* runner : runners) world.start(world.queue(holder, gpu), *runner);
  world.queue(holder, gpu, 1min);
  sim::Run& mine = world.add_run("trainer");
  world.queue(mine, gpu).name = "mine";
  world.pulls[12] = mine.head_commit();
  crash();
  run_for(3min);
  const Names waiting{"mine",
                      "Waiting for 3m, of 10m allowed",
                      "All 3 runners are busy",
                      "1 older job is ahead",
                      "Nightly in acme/big",
                      "3 runners"};
  open();
  shows({"Pools"});

  browser.type("#query", "Trainer" + Browser::enter);
  shows(waiting);
  shows({"Recent failures in acme/trainer", "disk full"});
  check_looks("search");
  browser.click("disk full");
  shows({"Why it failed or waits", "THE FLEET", "Next step"});

  browser.type("#query", fmt::format("https://github.com/acme/trainer/actions/runs/{}", red.id) + Browser::enter);
  shows({"THE FLEET", "pack", "THE CHANGE", "unit tests"});
  check_looks("verdict");
  browser.type("#query", "github.com/acme/trainer/pull/12/checks" + Browser::enter);
  shows({"Why it failed or waits"});
  shows(waiting);
  browser.type("#query", "https://github.com/other/repo/actions/runs/1" + Browser::enter);
  shows({"the daemon doesn't watch other/repo"});
  browser.type("#query", "METAL-2" + Browser::enter);
  shows({"Runners", "metal-2", "busy"});
  browser.type("#query", "zzz" + Browser::enter);
  shows({"No runner, pool, watched repository or unfinished job matches"});
}

TEST_CASE_METHOD(Page, "the page follows a pasted run from its wait to its failure") {
  sim::Runner& dgx = world.add_runner("dgx-1", gpu);
  sim::Job& before = world.start(world.queue(world.add_run("big"), gpu), dgx);
  sim::Job& mine = world.queue(world.add_run("trainer"), gpu);
  run_for(3min);
  open();
  shows({"Pools"});
  browser.type("#query", fmt::format("https://github.com/acme/trainer/actions/runs/{}", mine.run->id) + Browser::enter);
  shows({"Waiting for"});
  act([&] {
    world.finish(before);
    world.start(mine, dgx);
    run_for(12min);
  });
  shows({"1 running and 0 waiting", "dgx-1"});
  CHECK_LACKS(browser.text(), "It waits");
  act([&] {
    world.finish(mine, "failure", {sim::said::disk_full});
    run_for(5min);
  });
  shows({"THE FLEET"});
}

}  // namespace runnerwatch::test

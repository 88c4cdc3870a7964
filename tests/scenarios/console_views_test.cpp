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
  shows({"Why it failed or waits", "THE INFRASTRUCTURE", "Next step"});

  browser.type("#query", fmt::format("https://github.com/acme/trainer/actions/runs/{}", red.id) + Browser::enter);
  shows({"THE INFRASTRUCTURE", "pack", "THE CHANGE", "unit tests"});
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
  shows({"THE INFRASTRUCTURE"});
}

TEST_CASE_METHOD(Page, "on a phone, the page's silences answer in sight, once, and only while they hold") {
  const auto runners = add_runners(world, 3);
  runners[0]->online = false;
  run_for(10min);
  open();
  log_in();
  browser.look_like(320, false);
  open("#silences");
  shows({"It will end at"});
  browser.type("#silence-reason", "new kernel");
  browser.click("Add the silence");
  shows({"Say what to silence"}, ".outcome");
  CHECK(browser.run("const box = document.querySelector('.outcome').getBoundingClientRect(); return box.top >= 0 && "
                    "box.bottom <= innerHeight") == true);

  browser.type("#silence-runner", "metal-1");
  act([&] { fails_only = "silences"; });
  browser.run("return new Promise((done) => setTimeout(done, 300))");
  act([&] { fails_only.clear(); });
  browser.run("const form = document.getElementById('new-silence'); form.requestSubmit(); form.requestSubmit()");
  shows({"Silenced until", "runner metal-1"});
  act([&] { fails_only = "silences"; });
  browser.type("#silence-reason", "another");
  browser.run("document.querySelector('.outcome').click()");
  browser.click("Add the silence");
  shows({"see whether it was done"}, ".outcome");
  act([&] { fails_only.clear(); });
  std::string incident_id;
  act([&] {
    CHECK(monitor().book().memory().silences.size() == 1);
    incident_id = monitor().incidents().front()->id;
  });
  act([&] { run_for(2h); });
  shows({"There is none"});
  CHECK_LACKS(browser.text(), "Silenced until");

  act([&] { ask("POST", "/api/v1/silences", R"({"runner": "metal-1", "for": "1h", "reason": "the fan"})"); });
  open("#incident-" + incident_id);
  shows({"Silenced until", "the fan"});
}

TEST_CASE_METHOD(Page, "the page's answer to a new silence outlasts a list that was read before it") {
  add_runners(world, 3);
  run_for(2min);
  open();
  log_in();
  open("#silences");
  shows({"There is none"});
  browser.type("#silence-reason", "new kernel");
  browser.type("#silence-runner", "metal-1");
  browser.run(R"(const ask = fetch;
      const released = new Promise((done) => (window.release = done));
      return new Promise((isHeld) => {
        window.fetch = async (path, request) => {
          const response = await ask(path, request);
          if (path.endsWith('silences') && !request.method) await Promise.all([isHeld(), released]);
          return response;
        };
        dispatchEvent(new Event('redraw'));
      }))");
  browser.run("document.getElementById('new-silence').requestSubmit()");
  shows({"Silenced until"}, ".outcome");
  browser.run("release()");
  shows({"runner metal-1"});
  CHECK_CONTAINS(browser.text(".outcome"), "Silenced until");
}

TEST_CASE_METHOD(Page, "the page's Silence link is for the whole story, and its filter finds any runner") {
  auto runners = add_runners(world, 12);
  runners.push_back(&world.add_runner("dgx-1", gpu));
  run_for(2min);
  set_online(runners, false);
  run_for(10min);
  const std::string id = field(incidents().front(), "id");
  open("#incident-" + id);
  shows({"In the same story"});
  CHECK(browser.run(
            "return [...document.links].find((link) => link.text === 'Silence').hash.startsWith('#silences/story/')") ==
        true);
  open("#history/METAL-9");
  shows({"12 runners", "Nothing was watched"});

  act([&] {
    for (const sim::Runner* runner : runners) world.remove(*runner);
    run_for(2h);
  });
  shows({"No runner is online"});
  act([&] { CHECK_CONTAINS(get("/api/v1/status"), R"("lacks_runners":true)"); });
  CHECK(tone() == "unknown");
}

TEST_CASE_METHOD(Page, "the page's search puts what matters first, and asks anew when Search is pressed") {
  const auto runners = add_runners(world, 15);
  world.add_runner("a-metal-1");
  sim::Run& run = world.add_run();
  for (int n = 0; n < 12; ++n)
    world.finish(world.start(world.queue(run, sim::linux_labels), *runners[n]), "cancelled", {sim::said::fail_fast});
  world.finish(world.start(world.queue(run, sim::linux_labels), *runners[0]), "failure", {sim::said::disk_full}).name =
      "the one";
  world.pulls[24] = run.commit = "abcdef0" + std::string(33, '1');
  run_for(3min);
  open("#search/metal-1");
  shows({"a-metal-1"});
  CHECK(browser.text("tbody a") == "metal-1");

  browser.run("document.getElementById('query').value = ''");
  browser.type("#query", "app#24" + Browser::enter);
  shows({"commit abcdef0", "read "});
  shows({"the one", "CI"}, "section article");
  act([&] {
    world.pulls[24] = world.finish(world.start(world.queue(sim::linux_labels), *runners[1])).run->head_commit();
    run_for(25s);
  });
  browser.click("Search");
  shows({"Nothing failed"});

  open("#pool/acme/linux,self-hosted,x64");
  shows({"As a table"});
  browser.click("As a table");
  shows({"not watched"});
  open("#docs/reference%2Fconfiguration");
  shows({"keep_history"});
  check_looks("docs-tables");
}

TEST_CASE_METHOD(Page, "the page calls no list empty that may lack jobs") {
  options.policy.fill_history = {};
  github.fail("/annotations", sim::error_reply(403, "No"));
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  world.finish(world.start(world.queue(sim::linux_labels), runner), "cancelled");
  run_for(10min);
  open("#search/app");
  shows({"failures may be missing"});
  open("#report");
  shows({"This leaves out 1 job whose cause wasn't read."});
}

}  // namespace runnerwatch::test

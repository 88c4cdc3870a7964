#include "scenarios/page.h"

namespace runnerwatch::test {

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

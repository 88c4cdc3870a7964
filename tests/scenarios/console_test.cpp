#include "scale/day.h"
#include "scenarios/page.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Page, "the page follows a fault from before its incident to after its end") {
  options.policy.page_url = "https://runnerwatch.test";
  const auto runners = add_runners(world, 6, gpu);
  run_for(1h);
  browser.set_zone("Asia/Kolkata");
  open();
  shows({"Nothing is wrong", "6 of 6 runners online", "6 idle", "up to date"});
  CHECK(tone() == "good");

  sim::Job* job = nullptr;
  act([&] {
    set_online(runners, false);
    job = &world.queue(gpu);
    run_for(1min);
  });
  shows({"6 runners offline; no incident yet", "0 of 6 runners online"});
  CHECK(tone() == "warning");

  std::string link;
  act([&] {
    run_for(14min);
    link = field(hook.incidents("firing", "queue_starved").at(0).at("links").as_array().back(), "url");
  });
  shows({"2 critical incidents", "6 runners have stopped answering", "In the same story",
         "caused by heartbeat loss in gpu,self-hosted"});
  CHECK(browser.run("return document.querySelectorAll('article').length") == 1);
  browser.click("6 runners have stopped answering");
  // 10:00 UTC.
  shows({"Timeline", "2 Mar, 15:30", "Who was told", "slack", "First message", "From the runbook",
         "Runners of one pool have stopped answering"});
  CHECK_LACKS(browser.text(), "UTC");
  CHECK_LACKS(browser.text(), "metal-6 has been offline");
  browser.click("Show more");
  shows({"metal-6 has been offline"});
  check_looks("incident-open");

  act([&] {
    set_online(runners, true);
    world.finish(world.start(*job, *runners[0]));
    run_for(100s);
  });
  browser.click("Fleet");
  shows({"Recovering from 2 incidents", "No longer seen: heartbeat loss"});
  CHECK_LACKS(browser.text(), "stopped answering");
  check_looks("recovering");

  act([&] {
    run_for(10min);
    crash();
    run_for(2min);
  });
  open(link.substr(link.find('#')));
  shows({"Nothing is wrong", "Ended: queue starvation", "At its worst (critical)", "Caused by: heartbeat loss",
         "Its end"});
}

TEST_CASE_METHOD(Page, "the page says so when it loses the daemon") {
  add_runners(world, 3);
  run_for(10min);
  open();
  shows({"Nothing is wrong"});
  act([&] { is_dead = true; });
  shows({"Lost the daemon", "What is shown is ", "3 idle"});
  check_looks("lost");
}

TEST_CASE_METHOD(Page, "the page is never green while the daemon can't see all") {
  world.add_runner("metal-1");
  Names expected;
  SECTION("GitHub fails") {
    run_for(10min);
    github.fail("/", sim::error_reply(503, "Down"));
    run_for(GENERATE(1min, 20min));
    expected = {"Can't see the whole fleet", "GitHub answered 503"};
  }
  SECTION("a first reading is under way, though some of it is fresh") {
    add_repos(world, 1000);
    run_for(1min);
    expected = {"Still on its first reading of the fleet", "not all read yet"};
  }
  SECTION("a repository is refused") {
    world.repo("secret");
    github.fail("/secret/", sim::error_reply(403, "No"));
    run_for(10min);
    expected = {"No incident, but a part of the fleet can't be read", "The jobs of acme/secret are unseen"};
  }
  open();
  shows(expected);
  CHECK(tone() != "good");
}

TEST_CASE_METHOD(Page, "the page marks a job whose runner is offline, a runner that can't be read, and a dry run") {
  options.dry_run = true;
  const auto runners = add_runners(world, 2);
  for (sim::Runner* runner : runners) world.start(world.queue(sim::linux_labels), *runner);
  crash();
  run_for(5min);
  runners[1]->online = false;
  run_for(2min);
  open("#search/metal-2");
  shows({"listed as offline", "a dry run, so nobody is told"});
  open("#search/metal-1");
  shows({"Matches for “metal-1”", "Running for"});
  CHECK_LACKS(browser.text(), "listed as offline");
  open("#runner/metal-1");
  shows({"Busy"});
  CHECK_LACKS(browser.text(), "out of date");
  act([&] {
    github.fail("/", sim::error_reply(503, "Down"));
    run_for(2min);
  });
  shows({"This may be out of date, for its list can't be read: GitHub answered 503"});
}

TEST_CASE_METHOD(Page, "names stay text in every view and address of the page") {
  const std::string name = "<img src=x> a/b#c?d%e&f";
  sim::Runner& runner = world.add_runner(name, {"<b id=bold>"});
  run_for(1min);
  sim::Job& job = world.finish(world.start(world.queue(runner.labels), runner), "failure");
  job.name = job.run->workflow = "<i>job</i>";
  runner.online = false;
  world.queue({"<script>document.title='run'</script>"}, 1h);
  run_for(10min);
  open();
  const auto follow = [&](const std::string& link, const Names& parts) {
    shows({link});
    browser.click(link);
    shows(parts, "main");
    CHECK(browser.run("return document.querySelectorAll('main img, main script, main i, #bold').length") == 0);
  };
  follow("has stopped answering", {"Timeline", name});
  browser.run("[...document.links].find((link) => link.text === arguments[0]).click()",
              boost::json::array(1, name.c_str()));
  shows({"Recent failures", "<i>job</i>", "Offline"});
  follow("<b id=bold>", {"The last day", name});
  follow("Report", {"By workflow", "<i>job</i>"});
  browser.type("#query", "<script>" + Browser::enter);
  shows({"No runner has this label"});
  follow("Incidents", {"Ended", "<script>"});
  CHECK(browser.complaints() == Names{});
}

TEST_CASE_METHOD(Page, "a refresh of the page keeps the focus, and what was opened or typed") {
  const auto runners = add_runners(world, 2, gpu);
  for (int n = 0; n < 30; ++n) add_runners(world, 1, {fmt::format("pool-{:02}", n)});
  run_for(5min);
  open();
  shows({"Show more (6 left)"});
  const auto tab_to = [&](const std::string& text) {
    for (int n = 0; n < 40 && browser.text(":focus") != text; ++n) browser.press(Browser::tab);
    REQUIRE(browser.text(":focus") == text);
  };
  browser.type("#query", "half a wo");
  tab_to("Show more (6 left)");
  browser.press(Browser::enter);
  shows({"pool-29"});
  browser.run("[...document.links].find((link) => link.text === 'pool-28').focus()");
  act([&] {
    set_online({runners[0], world.runners.rbegin()->second}, false);
    run_for(10min);
  });
  shows({"stopped answering", "pool-29"});
  CHECK(browser.text(":focus") == "pool-28");
  CHECK(browser.run("return document.getElementById('query').value") == "half a wo");
  browser.press(Browser::enter);
  shows({"The last day"}, ":focus");
  browser.run("history.back()");
  shows({"pool-29", "Heartbeat lost in 2 pools"}, "main");
  CHECK(browser.run("return scrollY > 500") == true);
}

TEST_CASE_METHOD(Page, "a link leads through the login to its incident, and the page then writes with no token") {
  access.anyone_may_read = false;
  const auto runners = add_runners(world, 1);
  run_for(1min);
  set_online(runners, false);
  run_for(10min);
  open("#incident/" + field(incident("heartbeat_lost"), "id"));
  shows({"Log in to see the fleet", "sudo runnerwatch console"});
  CHECK_LACKS(browser.text(), "metal-1");
  check_looks("login");
  log_in();
  shows({"metal-1"}, "main");
  CHECK_CONTAINS(std::string(browser.run("return location.hash").as_string()), "#incident/");
  browser.run("document.querySelector('main a[href^=\"#silences\"]').click()");
  shows({"There is none."});
  browser.type("#silence-reason", "new <disks>" + Browser::enter);
  shows({"covering 1 open incident", "new <disks>"});
  act([&] { CHECK(incident("heartbeat_lost").at("silenced") == true); });
  check_looks("silences");
  browser.click("End");
  shows({"The silence has ended.", "There is none."});
  act([&] {
    CHECK(incident("heartbeat_lost").at("silenced") == false);
    for (const http::Request& request : requests) CHECK_LACKS(request.url, "admin");
  });
  CHECK(browser.run("return Object.keys(localStorage).join() + sessionStorage.length + document.cookie") ==
        boost::json::string("runnerwatch changes at " + prefix + "/0"));
  CHECK(browser.run("return Object.values(localStorage).join().includes('admin')") == false);
}

TEST_CASE_METHOD(Page, "another site's page can't write a silence, even with the token or a login") {
  run_for(1min);
  open();
  log_in();
  const net::Server elsewhere(loop, {"127.0.0.1", "0"}, [](const http::Request&) {
    return http::Response{200, {{"Content-Type", "text/html"}}, "<p>"};
  });
  browser.go("http://" + elsewhere.address().text());
  browser.run(R"(
    const body = JSON.stringify({for: "1h", reason: "x", scope: "*"});
    const tries = ["cors", "no-cors"].flatMap((mode) => [{"X-Runnerwatch-Token": "admin"}, {"X-Runnerwatch-Console": "1"}]
      .map((headers) => fetch(arguments[0], {method: "POST", credentials: "include", mode, headers, body})));
    return Promise.allSettled(tries).then(() => null);)",
              boost::json::array(1, (root() + "api/v1/silences").c_str()));
  const std::lock_guard lock(mutex);
  CHECK(std::ranges::count(requests, "POST", &http::Request::method) == 2);
  CHECK(monitor().book().memory().silences.empty());
  loop.stop();
  serving.join();
}

TEST_CASE_METHOD(Page, "the page of 2,000 runners stays small, and says how old its oldest reading is") {
  scale::BusyFleet fleet(world, scale::large, 1);
  scale::run_fleet(*this, fleet, 20min);
  const std::string status = get("/api/v1/status?brief=1");
  const auto jobs = boost::json::parse(status).at("sources").at(1);
  CHECK(jobs.at("age_seconds").as_int64() < 10);
  const Duration oldest = jobs.at("oldest_age_seconds").as_int64() * 1s;
  CHECK(oldest > 5min);
  open();
  shows({"Nothing is wrong", "linux-cpu32", fmt::format("every repository within {}m", oldest / 1min)});
  CHECK(browser.text().size() + status.size() < 50'000);
}

}  // namespace runnerwatch::test

#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "an enterprise's runners serve its organisations, and count once") {
  options.policy.enterprises = {"enterprises/corp"};
  sim::Runner& shared = world.add_runner("shared-1", gpu);
  shared.owner = "enterprises/corp";
  run_for(1min);
  shared.online = false;
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "all_offline");
  CHECK(field(incident("queue_starved"), "caused_by") == field(incident("heartbeat_lost"), "id"));
  CHECK(metric(get("/metrics"), "runners") == 1);
}

TEST_CASE_METHOD(Scenario, "a user's private repositories and their runners are watched") {
  world.is_user = true;
  options.policy.users = std::exchange(options.policy.orgs, {});
  options.policy.repo_rules["acme"].own_runners = true;
  sim::Runner& runner = world.add_runner("pi", gpu);
  runner.owner = "acme/app";
  run_for(2min);
  CHECK(status_of("/readyz") == 200);
  runner.online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "all_offline");
  CHECK(incidents("monitor_blind").empty());
}

TEST_CASE_METHOD(Scenario, "globs choose the repositories") {
  options.policy.repo_rules["acme"] = {.include = {"SVC-*"}, .exclude = {"*-old"}};
  for (const char* repo : {"app", "svc-a", "svc-a-old"}) world.queue(world.add_run(repo), gpu);
  run_for(queue_bound);
  CHECK(list(incident("queue_starved"), "repos") == Names{"acme/svc-a"});
  CHECK(github.count("/app/actions/runs") + github.count("/svc-a-old/actions/runs") == 0);
}

TEST_CASE_METHOD(Scenario, "globs that match nothing are not taken for a quiet fleet") {
  options.policy.repo_rules["acme"] = {.include = {"typo-*"}};
  run_for(7min);
  CHECK_CONTAINS(boost::json::serialize(incident("monitor_blind")), "no repository matches");
}

TEST_CASE_METHOD(Scenario, "repo_runners says when a repository's own runners are read") {
  const auto choice = GENERATE(std::optional<bool>(), std::optional(true), std::optional(false));
  options.policy.repo_rules["acme"].own_runners = choice;
  sim::Runner& own = world.add_runner("own-1", gpu);
  own.owner = "acme/app";
  run_for(5min);
  CHECK(metric(get("/metrics"), "runners").value_or(0) == (choice == true ? 1 : 0));
  world.start(world.queue(gpu), own);
  run_for(5min);
  CHECK(metric(get("/metrics"), "runners").value_or(0) == (choice == false ? 0 : 1));
}

TEST_CASE_METHOD(Scenario, "a new or renamed repository is followed") {
  run_for(1h + 1s);
  std::string name = "fresh";
  SECTION("new") {}
  SECTION("renamed") { world.rename(world.repo("app"), name); }
  SECTION("renamed, and watched by its old name") {
    options.policy.orgs.clear();
    options.policy.repos = {"acme/app"};
    reload();
    run_for(1min);
    world.rename(world.repo("app"), name);
  }
  world.queue(world.add_run(name), gpu);
  CHECK(time_to("queue_starved") <= queue_bound);
  const std::size_t redirects = github.count("", 301);
  run_for(1h);
  CHECK(incidents().size() == 1);
  CHECK(github.count("", 301) <= redirects + 2);
}

TEST_CASE_METHOD(Scenario, "a repository that is archived, deleted or transferred away is let go") {
  sim::Run& run = world.add_run("leaving");
  world.queue(run, gpu);
  run_for(queue_bound);
  REQUIRE(incidents("queue_starved").size() == 1);
  sim::Repo& repo = *run.repo;
  SECTION("archived") { repo.archived = true; }
  SECTION("gone") {
    world.remove(run);
    world.repos.erase(world.repos.find(repo.id));
  }
  run_for(20min);
  CHECK(incidents().empty());
  CHECK(field(resolved(*this, "queue_starved"), "resolution") != "recovered");
  const std::size_t asked = github.count("/leaving/actions/runs");
  run_for(3h);
  CHECK(github.count("/leaving/actions/runs") == asked);
}

TEST_CASE_METHOD(Scenario, "losing every repository is blindness") {
  run_for(10min);
  world.repos.clear();
  run_for(25min);
  CHECK_CONTAINS(field(incident("monitor_blind"), "summary"), "can see no repository");
}

TEST_CASE_METHOD(Scenario, "while new repositories can't be found, the reported delay grows") {
  run_for(1min);
  github.fail("/orgs/acme/repos", {500});
  run_for(1h);
  CHECK(metric(get("/metrics"), "detection_delay_seconds", {R"(fault="waiting_job")"}) > 3600);
  CHECK(boost::json::parse(get("/api/v1/status")).at("can_see") == false);
}

TEST_CASE_METHOD(Scenario, "a list that gives 502 is read in smaller pages") {
  const std::string path = GENERATE("/actions/runners", "/actions/runs", "/jobs", "/repos");
  github.fault = [&](const sim::Target& target) {
    const bool too_big = target.path.ends_with(path) && std::stoi(target.query.at("per_page")) > 30;
    return too_big ? std::optional(http::Response{502}) : std::nullopt;
  };
  add_runners(world, 70);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 70; ++n) world.queue(run, gpu);
  run_for(1h);
  CHECK(metric(get("/metrics"), "runners") == 70);
  CHECK(metric(get("/metrics"), "queue_jobs") == 70);
  CHECK(hook.incidents("firing", "monitor_blind").empty());
}

TEST_CASE_METHOD(Scenario, "a repository that is watched by its old name keeps its webhooks and its group") {
  options.policy.orgs = {};
  options.policy.repos = {"acme/app"};
  world.groups[2] = {2, "Chosen", {{"product"}}};
  world.add_runner("dgx-1", gpu).group = 2;
  if (GENERATE(true, false)) world.finish(world.queue(gpu, 5 * one_day), "cancelled");
  run_for(1min);
  world.rename(world.repo("app"), "product");
  CHECK(deliver(event_for(world.queue(world.add_run("product"), gpu))) == 202);
  CHECK(deliver(event_for(world.queue(world.add_run("another"), gpu))) == 200);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_dispatching");
}

}  // namespace runnerwatch::test

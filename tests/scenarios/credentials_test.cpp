#include "loopback/system.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

struct WithApp : Scenario {
  WithApp() {
    static const std::string key = Process({"openssl", "genrsa", "2048"}).wait().out;
    options.github.credential = {.app = github::App{"1234", key}};
    github.accepted_token = "none";
  }
};

}  // namespace

TEST_CASE_METHOD(WithApp, "an App finds its installation, and renews each token before it expires") {
  github.app.other_installations = 150;
  github.app.token_life = GENERATE(Duration(1h), Duration(4min));
  github_clock_lead = GENERATE(Duration(), Duration(20min));
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(3h);
  // When 5 minutes or half its life remains.
  const std::size_t renewals = 3h / (github.app.token_life == 1h ? 55min : 2min);
  CHECK(github.app.tokens.size() >= renewals);
  CHECK(github.app.tokens.size() <= renewals + 2);
  CHECK(github.count("/actions/runners", 401) == 0);
  CHECK(github.count("/installation/repositories") > 0);
  CHECK(hook.messages.empty());
  runner.online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
}

TEST_CASE_METHOD(WithApp, "a token that GitHub revokes is replaced, and nobody is told") {
  run_for(10min);
  github.app.tokens.clear();
  run_for(20min);
  CHECK(github.app.tokens.size() == 1);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(WithApp, "an App that isn't installed says so, and sees again once it is") {
  github.app.installed = false;
  run_for(7min);
  CHECK_CONTAINS(boost::json::serialize(incident("monitor_blind")), "App 1234 is not installed on acme");
  github.app.installed = true;
  run_for(10min);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(WithApp, "a rate limit stops the App's logins too") {
  options.policy.interval = 1s;
  github.fail("/", sim::error_reply(403, "You have exceeded a secondary rate limit."));
  run_for(6min);
  CHECK(github.log.size() == 3);
}

TEST_CASE_METHOD(WithApp, "the ETags that each new token voids don't break the budget") {
  add_repos(world, 1000);
  add_runners(world, 500);
  run_for(3h);
  CHECK(github.count("", 200) < 3UL * 1400);
  CHECK(github.count("", 429) + github.count("", 403) == 0);
  world.queue(world.add_run("repo-900"), gpu);
  CHECK(time_to("queue_starved") <= queue_bound);
}

TEST_CASE_METHOD(Scenario, "an entry's own token has a budget of its own") {
  options.policy.enterprises = {"enterprises/corp"};
  options.github.own_credentials["enterprises/corp"] = {"ghp_corp"};
  github.other_accounts["ghp_corp"] = 0;
  sim::Runner& shared = world.add_runner("shared-1");
  shared.owner = "enterprises/corp";
  run_for(2min);
  github.used = 4900;
  world.add_runner("metal-1");
  shared.online = false;
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
  CHECK(field(incident("heartbeat_lost"), "scope") == "enterprises/corp");
  run_for(3min);
  CHECK(field(incident("monitor_blind"), "scope") == "acme");
  CHECK(metric(get("/metrics"), "github_rate_limit_remaining", {R"(credential="enterprises/corp")"}) > 4900);
  CHECK(metric(get("/metrics"), "github_rate_limit_remaining", {R"(credential="default")"}) <= 100);
  CHECK(github.used < 4905);
}

TEST_CASE_METHOD(Scenario, "a token's expiry is announced 14 days ahead, and its renewal ends that") {
  github.token_expiration = GENERATE("2026-03-16 10:00:00 UTC", "2026-03-16 03:00:00 -0700");
  run_for(59min);
  CHECK(incidents().empty());
  run_for(3min);
  CHECK(field(incident("credential_expiring"), "deadline") == "2026-03-16T10:00:00Z");
  run_for(12h);
  CHECK(events_of(hook) == Names{"firing"});

  github.token_expiration = GENERATE("2027-01-01 00:00:00 UTC", "");
  options.github.credential.token = github.accepted_token = "ghp_renewed";
  reload();
  run_for(5min);
  CHECK(field(resolved(*this, "credential_expiring"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "an expiry that is only the time of the reply is not believed") {
  github.fault = [&](const sim::Target&) {
    github.token_expiration = iso_time(world.now).replace(10, 1, " ").replace(19, 1, " UTC");
    return std::nullopt;
  };
  run_for(10min);
  CHECK(hook.messages.empty());
}

}  // namespace runnerwatch::test

#include "cli/new_app.h"

#include <thread>

#include <sysexits.h>

#include "base/bounded_json.h"
#include "cli/questions.h"
#include "cli/read_once.h"
#include "cli/terminal.h"
#include "crypto/crypto.h"
#include "github/api/app_login.h"
#include "net/server.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

// GitHub's, for all the steps.
constexpr Duration patience = 1h;

json::object manifest_of(const fleet::Policy& policy, const std::vector<std::string>& actions,
                         const std::string& own_url) {
  constexpr std::size_t longest_name = 34;
  const auto access = [&](const char* action) { return holds(actions, action) ? "write" : "read"; };
  const json::object permissions{
      {"metadata", "read"},
      {"checks", "read"},
      {"actions", access("rerun")},
      {"pull_requests", access("comment")},
      {"organization_self_hosted_runners", holds(actions, "drain") ? "write" : access("prune")}};
  const std::string& org = policy.orgs.front();
  return {{"name", ("runnerwatch-" + org).substr(0, longest_name)},
          {"url", policy.web_url + "/" + org},
          {"description", "Watches this organisation's self-hosted runners."},
          {"redirect_url", own_url},
          {"public", false},
          {"default_permissions", permissions}};
}

// GitHub takes a manifest only from a form.
std::string form_of(const fleet::Policy& policy, const json::object& manifest, const std::string& state) {
  std::string value;
  for (const char letter : json::serialize(manifest))
    value += letter == '\'' || letter == '&' ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  return fmt::format(
      R"(<!doctype html><title>runnerwatch</title><form method=post action="{}/organizations/{}/settings/apps/new?state={}"><input type=hidden name=manifest value='{}'><button>Make the App on GitHub</button></form>)",
      policy.web_url, policy.orgs.front(), state, value);
}

// Empty unless the address is GitHub's answer to our form. Any job on this machine can reach the port.
std::string code_in(std::string_view url, const std::string& state) {
  const std::string_view query = http::query_of(url);
  return crypto::same_secret(http::form_field(query, "state").value_or(""), state)
             ? http::form_field(query, "code").value_or("")
             : "";
}

http::Result send_patiently(const http::Request& request, const net::ClientOptions& options) {
  constexpr int most_attempts = 4;
  for (int attempt = 1;; ++attempt) {
    http::Result result = net::send_and_wait(request, options);
    const auto* response = std::get_if<http::Response>(&result);
    if (attempt == most_attempts || (response && response->status < 500)) return result;
    std::this_thread::sleep_for(attempt * 1s);
  }
}

std::string await_code(const fleet::Policy& policy, const std::vector<std::string>& actions,
                       const http::Address& listen) {
  const std::string state = crypto::new_secret().substr(0, 32);
  std::string form;
  std::string code;
  net::Loop loop;
  const net::Server server(loop, listen, [&](const http::Request& request) -> http::Response {
    if (request.url == "/" + state) return {200, {{"Content-Type", "text/html; charset=utf-8"}}, form};
    if (code.empty()) code = code_in(request.url, state);
    if (code.empty())
      return {404, {{"Content-Type", "text/plain"}}, "Open the address that runnerwatch setup printed.\n"};
    return {200, {{"Content-Type", "text/plain"}}, "The App is made. Go back to the terminal.\n"};
  });
  const std::string own_url = "http://" + server.address().text() + "/";
  form = form_of(policy, manifest_of(policy, actions, own_url), state);
  fmt::print(
      "\nAs an owner of {}, open this in a browser on this machine, and follow it:\n\n  {}{}\n\n"
      "Over SSH, paste the next line into your own browser's address bar instead. When GitHub sends that browser on to "
      "a page that doesn't load, paste that page's address here.\n\ndata:text/html;base64,{}\n",
      policy.orgs.front(), own_url, state, crypto::base64(form));
  std::fflush(stdout);

  const Time deadline = loop.now() + patience;
  net::Timer timer(loop);
  const std::function<void()> look = [&] {
    if (!code.empty() || loop.now() > deadline) return loop.stop();
    if (const auto line = typed_line(); line && !line->empty()) {
      code = code_in(*line, state);
      if (code.empty()) complain("that address lacks this attempt's code and state; paste all of it");
    }
    timer.after(100ms, look);
  };
  look();
  loop.run();
  if (code.empty()) throw Refusal(could_not_see, "no App was made within an hour; run this again");
  return code;
}

}  // namespace

NewApp register_app(const config::Config& config, const std::vector<std::string>& actions,
                    const http::Address& listen) {
  const std::string code = await_code(config.monitor.policy, actions, listen);
  const http::Result result = send_patiently(
      {"POST",
       fmt::format("{}/app-manifests/{}/conversions", config.monitor.github.api_url, http::encode_path(code)),
       {{"Accept", "application/vnd.github+json"}}},
      config.github_client);
  const auto* response = std::get_if<http::Response>(&result);
  const json::value made = parse_bounded_or_null(response && response->status == 201 ? response->body : "");
  const std::string key = text_under(made, "/pem");
  const json::value* id = made.is_object() ? made.get_object().if_contains("id") : nullptr;
  if (!id || !id->is_int64() || !crypto::is_rsa_private_key(key)) {
    throw Refusal(
        could_not_see,
        fmt::format(
            "can't get the App's key: {}. If the organisation's settings list the App, delete it; then run this again",
            response ? fmt::format("GitHub answered {}", response->status) : std::get<http::Error>(result).message));
  }
  return {{json::serialize(*id), key}, printable(text_under(made, "/html_url"))};
}

void await_installation(const config::Config& config, const std::string& page) {
  const fleet::Policy& policy = config.monitor.policy;
  const github::Options& options = config.monitor.github;
  if (policy.orgs.empty() || !options.credential.app) return;
  const std::string& org = policy.orgs.front();
  github::AppLogin login(options.api_url, *options.credential.app, org);
  const net::Loop clock;
  Duration clock_lead{};
  bool is_told = false;
  for (const Time deadline = clock.now() + patience; !login.has_token(clock.now());) {
    const http::Result result = net::send_and_wait(login.request(clock.now(), clock_lead), config.github_client);
    if (const auto* response = std::get_if<http::Response>(&result))
      clock_lead = http::date_of(*response).value_or(clock.now()) - clock.now();
    login.take(result, clock.now(), clock_lead, 1s);
    if (!login.failure()) continue;
    // Doctor says what else is wrong.
    if (login.failure()->trouble != fleet::Trouble::forbidden) return;
    if (clock.now() > deadline)
      throw Refusal(could_not_see, "the App was not installed within an hour; install it, and run this again");
    if (!std::exchange(is_told, true)) {
      fmt::print("\nNow install the App on {}, for all repositories:\n\n  {}\n\nWaiting for that…\n", org,
                 page.empty() ? fmt::format("{}/organizations/{}/settings/apps", policy.web_url, org)
                              : page + "/installations/new");
      std::fflush(stdout);
    }
    std::this_thread::sleep_for(2s);
  }
}

}  // namespace runnerwatch::cli

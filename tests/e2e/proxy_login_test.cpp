#include <regex>

#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "the docs' nginx and oauth2-proxy log users in", "[.login]") {
  const std::string front = free_address();
  const std::string oauth = free_address();
  const std::string page = read_file(SOURCE_DIR "/docs/login.md");
  const auto example = [&](const std::string& language) {
    const std::size_t start = page.find("```" + language + "\n") + language.size() + 4;
    std::string text = page.substr(start, page.find("```", start) - start);
    for (const auto& [from, to] : std::map<std::string, std::string>{{"127.0.0.1:10471", address},
                                                                     {"127.0.0.1:4180", oauth},
                                                                     {"https://ci.example.com", "http://" + front},
                                                                     {"COOKIE-SECRET", std::string(32, 'c')}})
      text = std::regex_replace(text, std::regex(from), to);
    return text;
  };
  folder.write("proxy-secret", "PROXY-SECRET");
  more_config = example("yaml");
  std::string email;
  act([&] {
    github.fault = [&](const sim::Target& target) -> std::optional<http::Response> {
      if (target.path == "/login/oauth/authorize")
        return {{302, {{"Location", target.query.at("redirect_uri") + "?code=c&state=" + target.query.at("state")}}}};
      if (target.path == "/login/oauth/access_token") return {{200, {}, "access_token=gho_user"}};
      if (target.path == "/user/emails")
        return {{200, {}, R"([{"primary": true, "verified": true, "email": ")" + email + "\"}]"}};
      if (target.path == "/user/orgs" && target.query.at("page") == "1") return {{200, {}, R"([{"login": "acme"}])"}};
      if (target.path == "/" || target.path.starts_with("/user"))
        return {{200, {}, target.path == "/user" ? R"({"login": "someone"})" : "[]"}};
      return std::nullopt;
    };
  });
  start();
  const Process proxy({"oauth2-proxy", "--config", folder.write("oauth.cfg", example("toml")), "--cookie-secure=false",
                       "--login-url", github_url + "/login/oauth/authorize", "--redeem-url",
                       github_url + "/login/oauth/access_token", "--validate-url", github_url + "/"});
  const Process nginx({"nginx", "-e", "stderr", "-c",
                       folder.write("nginx.conf", fmt::format("daemon off; master_process off; pid {}; events {{}} "
                                                              "http {{ access_log off; server {{ listen {}; {} }} }}",
                                                              folder / "pid", front, example("nginx")))});
  REQUIRE(eventually([&] {
    return fetch({"GET", "http://" + front + "/api/v1/status", {{"X-Forwarded-Email", "lead@ops.example.com"}}})
               .status == 302;
  }));
  const auto browse = [&](const std::string& user, const std::string& route, Names more = {}) {
    act([&] { email = user; });
    more.insert(more.begin(), {"curl", "-sL", "-b", folder / user, "-c", folder / user, "http://" + front + route});
    return Process(more).wait().out;
  };
  const Names silence{"-d", R"({"scope": "*", "for": "1h", "reason": "work"})",
                      "-H", "X-Forwarded-Email: boss@ops.example.com",
                      "-H", "Origin: http://" + front};
  for (const char* user : {"dev@example.com", "lead@ops.example.com"})
    CHECK_CONTAINS(browse(user, "/api/v1/status"), "can_see");
  CHECK_CONTAINS(browse("dev@example.com", "/api/v1/silences", silence), "may only read");
  CHECK_CONTAINS(browse("lead@ops.example.com", "/api/v1/silences", silence), R"("by":"lead@ops.example.com")");
  stop();
}

}  // namespace runnerwatch::test

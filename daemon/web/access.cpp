#include "web/access.h"

#include <fmt/format.h>

#include "crypto/crypto.h"
#include "web/context.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

constexpr Duration life_of_a_link = 10min;
constexpr Duration life_of_a_login = 30 * one_day;
constexpr std::size_t most_links = 100;

// A name of its own, since the daemons of one host share their cookies, whatever their ports.
std::string name_of_cookie(const Access& access) {
  return "runnerwatch_" + crypto::short_hash(crypto::signature(access.admin_token, "cookie"));
}

// It needs no state, so it outlasts a restart. A new admin token ends every login.
std::string cookie_until(const Access& access, std::int64_t second) {
  const std::string signature = crypto::signature(access.admin_token, fmt::format("login until {}", second));
  return fmt::format("{}.{}", second, signature.substr(signature.find('=') + 1));
}

// A browser sends a cookie to every port of its host, and keeps this to our own pages.
std::string key_for_changes(const Access& access) {
  const std::string signature = crypto::signature(access.admin_token, "changes");
  return signature.substr(signature.find('=') + 1);
}

bool has_cookie(const http::Request& request, const Context& context) {
  const std::string start = name_of_cookie(context.access) + "=";
  return std::ranges::any_of(split(http::header(request.headers, "Cookie"), ';'), [&](const std::string& pair) {
    if (!trim(pair).starts_with(start)) return false;
    const std::string_view value = trim(pair).substr(start.size());
    const auto until = parse_number<std::int64_t>(value.substr(0, value.find('.')));
    return until > context.now.time_since_epoch() / 1s &&
           crypto::same_secret(value, cookie_until(context.access, *until));
  });
}

bool has_token(const http::Request& request, const Access& access) {
  // A proxy's login may take Authorization for itself.
  std::string_view given = http::header(request.headers, "X-Runnerwatch-Token");
  const std::string_view authorization = http::header(request.headers, "Authorization");
  constexpr std::string_view scheme = "bearer ";
  if (given.empty() && lower(authorization).starts_with(scheme)) given = authorization.substr(scheme.size());
  return crypto::same_secret(trim(given), access.admin_token);
}

// Empty unless the proxy vouches for exactly one. A proxy that appends would pass a forged name along.
std::string user_of_proxy(const http::Request& request, const Access& access) {
  if (access.user_header.empty() ||
      !crypto::same_secret(http::header(request.headers, "X-Runnerwatch-Proxy"), access.proxy_secret))
    return "";
  const auto names_a_user = [&](const auto& header) { return equal_ignoring_case(header.first, access.user_header); };
  const std::string_view user = trim(http::header(request.headers, access.user_header));
  constexpr std::size_t longest = 256;
  const bool is_one =
      std::ranges::count_if(request.headers, names_a_user) == 1 && !contains(user, ",") && user.size() <= longest;
  return is_one ? printable(user) : "";
}

// The proxy logs in whatever a user's browser sends, also for another site's page.
bool is_from_another_site(const http::Request& request, const Context& context) {
  if (const std::string site = lower(http::header(request.headers, "Sec-Fetch-Site")); !site.empty())
    return site != "same-origin" && site != "none";
  const std::string origin = lower(http::header(request.headers, "Origin"));
  if (origin.empty()) return false;
  const auto from = http::parse_url(origin);
  const auto page = http::parse_url(lower(context.monitor.fleet().policy.page_url));
  return !from || (from->origin.authority() != lower(http::header(request.headers, "Host")) &&
                   (!page || page->origin != from->origin));
}

std::optional<http::Response> refusal_of_a_change(const std::string& user, const http::Request& request,
                                                  const Context& context) {
  if (is_from_another_site(request, context)) return error_reply(403, "another site's page may change nothing");
  if (!matches_any(context.access.operators, user))
    return error_reply(403, user + " may only read; changes are for those in http.auth.operators");
  return std::nullopt;
}

// Another site can point a name of its own at loopback, but not an address.
bool is_for_a_known_host(const http::Request& request, const Access& access) {
  const std::string host = lower(http::header(request.headers, "Host"));
  if (host.empty() || !access.host_names) return true;
  const auto url = http::parse_url("http://" + host);
  if (!url) return false;
  const http::Address& address = url->origin.address;
  return address.is_numeric() || address.is_loopback() || holds(*access.host_names, address.host);
}

http::Response unauthorized(std::string_view why) {
  http::Response refusal = error_reply(401, why);
  refusal.headers.emplace_back("WWW-Authenticate", "Bearer");
  return refusal;
}

}  // namespace

std::optional<http::Response> refusal_of(const http::Request& request, Need need, const Context& context) {
  const Access& access = context.access;
  if (need == Need::nothing) return std::nullopt;
  if (!is_for_a_known_host(request, access))
    return error_reply(403, "this host name is not served; add it to http.allowed_hosts, or set http.external_url");
  if (need == Need::writing && context.monitor.is_dry_run()) return unauthorized("a dry run takes no changes");
  if (need == Need::a_known_host || (need == Need::reading && access.anyone_may_read) || has_token(request, access))
    return std::nullopt;
  if (need == Need::the_token) return unauthorized("this needs the admin token");
  if (const std::string user = user_of_proxy(request, access); !user.empty())
    return need == Need::writing ? refusal_of_a_change(user, request, context) : std::nullopt;
  if (!has_cookie(request, context))
    return unauthorized("this needs a login: the admin token, or the link that \"sudo runnerwatch console\" prints");
  if (need == Need::writing &&
      !crypto::same_secret(http::header(request.headers, "X-Runnerwatch-Console"), key_for_changes(access)))
    return error_reply(403, "this browser may read, but for changes open a new link from \"sudo runnerwatch console\"");
  return std::nullopt;
}

std::string user_of(const http::Request& request, const Context& context) {
  if (std::string user = user_of_proxy(request, context.access); !user.empty()) return user;
  if (!has_token(request, context.access)) return has_cookie(request, context) ? "admin" : "";
  // Whoever has the token can give any name.
  const std::string_view name = http::header(request.headers, "X-Runnerwatch-User");
  return name.empty() ? "admin" : fmt::format("{} (admin)", printable(shorten(name, 64)));
}

std::string proof_of(const std::string& admin_token, std::string_view challenge) {
  return crypto::signature(admin_token, fmt::format("proof for {}", challenge));
}

std::string new_login_link(LoginCodes& codes, Time now) {
  std::erase_if(codes, [&](const auto& code) { return code.second <= now; });
  if (codes.size() >= most_links) codes.erase(std::ranges::min_element(codes, {}, &LoginCodes::value_type::second));
  const std::string code = crypto::new_secret();
  codes[crypto::sha256_hex(code)] = now + life_of_a_link;
  return "login?code=" + code;
}

http::Response add_login_link(const http::Request& /*request*/, const Context& context) {
  return json_reply(201, {{"path", "/" + new_login_link(context.login_codes, context.now)},
                          {"external_url", text_or_null(context.monitor.fleet().policy.page_url)},
                          {"expires_at", iso_time(context.now + life_of_a_link)}});
}

http::Response log_in(const http::Request& request, const Context& context) {
  // A checker of links must not use it up.
  if (request.method == "HEAD") return text_reply(200, "");
  const auto code = context.login_codes.extract(crypto::sha256_hex(Parameters(request).text("code")));
  const bool is_good = code && code.mapped() > context.now;
  if (!is_good && !has_cookie(request, context))
    return text_reply(401, "This link has been used, or is over 10 minutes old. For another: sudo runnerwatch console");
  http::Response response = text_reply(303, "You are logged in.");
  const std::string page = is_good ? "./#key=" + key_for_changes(context.access) : "./";
  response.headers.insert(response.headers.end(), {{"Location", page}, {"Cache-Control", "no-store"}});
  if (!is_good) return response;
  // With no Path, it keeps to a proxy's prefix.
  const bool is_over_tls = lower(http::header(request.headers, "X-Forwarded-Proto")) == "https";
  response.headers.emplace_back(
      "Set-Cookie", fmt::format("{}={}; Max-Age={}; HttpOnly; SameSite=Strict{}", name_of_cookie(context.access),
                                cookie_until(context.access, (context.now + life_of_a_login).time_since_epoch() / 1s),
                                life_of_a_login / 1s, is_over_tls ? "; Secure" : ""));
  return response;
}

}  // namespace runnerwatch::web

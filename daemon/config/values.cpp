#include "config/values.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "base/secrets.h"
#include "config/setting.h"
#include "detect/detector.h"

namespace runnerwatch::config::values {
namespace {

[[noreturn]] void reject(const std::string& text, std::string_view problem) {
  throw BadValue(fmt::format("\"{}\" {}", excerpt_without_secrets(text, 80), problem));
}

bool is_github_name(std::string_view name) {
  return !name.empty() && name.size() <= 100 && name != "." && name != ".." &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string_view::npos;
}

std::string without_end_slashes(const std::string& text) { return text.substr(0, text.find_last_not_of('/') + 1); }

// People paste the address of the page.
void reject_if_url(const std::string& text, std::string_view wanted) {
  const bool has_host = lower(text).starts_with("github.com/") || lower(text).starts_with("www.github.com/");
  if (contains(text, "://") || has_host || text.starts_with("git@")) {
    throw BadValue(fmt::format("this is a URL; write just the name, as {}", wanted));
  }
}

}  // namespace

Duration duration(const std::string& text) {
  std::string compact = lower(text);
  std::erase(compact, ' ');
  if (const auto parsed = parse_duration(compact)) return *parsed;
  if (parse_number<unsigned>(text)) reject(text, fmt::format("has no unit; write {0}s, {0}m or {0}h", text));
  reject(text, "is not a duration; write it like 500ms, 30s, 10m, 1h30m or 7d, up to 3650d");
}

Duration positive_duration(const std::string& text) {
  const Duration parsed = duration(text);
  if (parsed < 100ms) reject(text, "is too short; the least is 100ms");
  return parsed;
}

double share(const std::string& text) {
  const auto parsed = parse_number<double>(text);
  if (!parsed || !(*parsed >= 0) || *parsed > 1)
    reject(text, "is not a share; write a number from 0 to 1, such as 0.8");
  return *parsed;
}

double price(const std::string& text) {
  const auto parsed = parse_number<double>(text);
  if (!parsed || !(*parsed >= 0) || *parsed > 1e9)
    reject(text, "is not a price; write a number with no currency, such as 0.48");
  return *parsed;
}

int positive_number(const std::string& text) {
  const auto parsed = parse_number<int>(text);
  if (!parsed || *parsed < 1) reject(text, "is not a whole number of at least 1");
  return *parsed;
}

std::size_t count(const std::string& text) {
  const auto parsed = parse_number<unsigned>(text);
  if (!parsed) reject(text, "is not a whole number");
  return *parsed;
}

bool flag(const std::string& text) {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(lower(text)), value)) reject(text, "is neither true nor false");
  return value;
}

std::string incident_kind(const std::string& text) {
  if (!detect::detector_of(lower(text)))
    reject(text, "is not a kind of incident; the kinds are " + detect::kind_names());
  return lower(text);
}

std::size_t weekday(const std::string& text) {
  constexpr std::array<std::string_view, 7> days{"monday", "tuesday",  "wednesday", "thursday",
                                                 "friday", "saturday", "sunday"};
  const auto* day = std::ranges::find_if(
      days, [&](std::string_view each) { return text.size() >= 3 && each.starts_with(lower(text)); });
  if (day == days.end()) reject(text, "is not a day; list them as in [mon, tue, wed, thu, fri, sat, sun]");
  return day - days.begin();
}

Duration time_of_day(const std::string& text) {
  const std::size_t colon = text.find(':');
  const auto hours = parse_number<unsigned>(text.substr(0, colon));
  const auto minutes = parse_number<unsigned>(colon + 3 == text.size() ? text.substr(colon + 1) : "");
  if (colon == std::string::npos || !hours || !minutes || *minutes > 59 || *hours * 1h + *minutes * 1min > one_day) {
    reject(text, R"(is not a time of day; write it from "00:00" to "24:00")");
  }
  return *hours * 1h + *minutes * 1min;
}

std::string time_zone(const std::string& text) {
  if (!fleet::is_time_zone(text))
    reject(text,
           "is not a known time zone; write it as in Europe/Berlin, with its capitals, and check that tzdata is "
           "installed");
  return text;
}

std::string enterprise(const std::string& text) {
  reject_if_url(text, "in \"acme-corp\"");
  const std::string name =
      without_end_slashes(lower(fleet::is_enterprise(lower(text)) ? text.substr(text.find('/') + 1) : text));
  if (!is_github_name(name)) reject(text, "is not an enterprise; write its name as in its GitHub address");
  return "enterprises/" + name;
}

std::string scope(const std::string& text) {
  if (fleet::is_enterprise(lower(text))) return enterprise(text);
  return contains(without_end_slashes(text), "/") ? repo(text) : org(text);
}

std::string label(const std::string& text) {
  if (text.size() > 256) reject(text, "is longer than the 256 characters of a label");
  if (contains(text, ",")) reject(text, "is several labels; write them as a list, as in [linux, gpu]");
  return lower(text);
}

detect::Severity severity(const std::string& text) {
  for (const auto each : {detect::Severity::info, detect::Severity::warning, detect::Severity::critical}) {
    if (equal_ignoring_case(text, name_of(each))) return each;
  }
  reject(text, "is not a severity; write info, warning or critical");
}

std::optional<Duration> duration_or_auto(const std::string& text) try {
  return lower(text) == "auto" ? std::nullopt : std::optional(duration(text));
} catch (const BadValue& error) {
  throw BadValue(fmt::format("{}, or auto", error.what()));
}

std::optional<fleet::Version> latest_version(const std::string& text) {
  const auto version = fleet::parse_version(lower(text));
  if (!version && lower(text) != "auto") reject(text, "is not a version; write auto, or three numbers such as 2.319.0");
  return version;
}

std::string org(const std::string& text) {
  reject_if_url(text, "in \"acme\"");
  std::string name = lower(without_end_slashes(text));
  if (contains(name, "/")) reject(text, "is not an organisation; write just its name, or use repo for a repository");
  // GitHub's limit, which every token is above.
  if (!is_github_name(name) || contains(name, ".") || name.size() > 39)
    reject(text, "is not an organisation; write its name as in its GitHub address");
  return name;
}

std::string repo_pattern(const std::string& text) {
  reject_if_url(text, "in \"acme/app\"");
  if (text.find_first_of(", ") != std::string::npos)
    reject(text, "is not a repository; write several as a list, and each as OWNER/NAME");
  std::string pattern = lower(without_end_slashes(text));
  // GitHub lets no name end so.
  if (pattern.ends_with(".git") && !pattern.ends_with("*.git")) pattern.resize(pattern.size() - 4);
  return pattern;
}

std::string repo(const std::string& text) {
  std::string name = repo_pattern(text);
  const std::size_t slash = name.find('/');
  if (slash == std::string::npos || !is_github_name(name.substr(0, slash)) || !is_github_name(name.substr(slash + 1))) {
    reject(text, "is not a repository; write OWNER/NAME, as in \"acme/app\"");
  }
  if (fleet::is_enterprise(name)) reject(text, "is not a repository; use enterprise for that");
  return name;
}

std::string name(const std::string& text) {
  if (text.size() > 100 || printable(text) != text) reject(text, "is not a usable name; write one short line of UTF-8");
  return text;
}

std::string token(const std::string& text) {
  if (text.size() > 16384) throw BadValue("the token is longer than 16 KiB; give the token alone");
  if (!std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    throw BadValue("the token holds spaces, line breaks or other characters that no token has; give the token alone");
  }
  if (text.starts_with('"') || text.starts_with('\'') || contains(text, "TOKEN="))
    throw BadValue("the token has quotes or a variable's name with it; give the token alone");
  return text;
}

std::string api_url(const std::string& text) {
  const auto url = http::parse_url(text);
  if (!url || !url->query.empty()) {
    throw BadValue("not a plain https URL; write https://api.github.com or https://HOST/api/v3");
  }
  if (!url->origin.tls && !url->origin.address.is_loopback()) {
    throw BadValue("http:// would send the token in the clear, so it is for loopback only; write https://");
  }
  if (url->origin.address.host == "github.com" || url->origin.address.host == "www.github.com")
    throw BadValue("this is the web site; write https://api.github.com");
  const std::string& host = url->origin.address.host;
  if (host.ends_with(".ghe.com") && !host.starts_with("api."))
    throw BadValue("this is the web site; write https://api." + host);
  return fmt::format("{}://{}{}", url->origin.tls ? "https" : "http", url->origin.authority(),
                     without_end_slashes(url->path));
}

std::string receiver_url(const std::string& text) {
  if (!http::parse_url(text))
    throw BadValue("not an http or https URL without a user and password; give the whole URL");
  return text;
}

std::string secure_base_url(const std::string& text) {
  const http::Origin origin = http::parse_url(receiver_url(text))->origin;
  if (!origin.tls && !origin.address.is_loopback())
    throw BadValue("http:// would send the secret in the clear, so it is for loopback only; write https://");
  return without_end_slashes(text);
}

std::string prometheus_url(const std::string& text) {
  if (!http::parse_url(text) || text.find_first_of("?#") != std::string::npos)
    throw BadValue(
        "not the address of a Prometheus; write http://HOST:9090, with any path prefix, and no user or password");
  return without_end_slashes(text);
}

std::string status_url(const std::string& text) {
  const std::string url = without_end_slashes(receiver_url(text));
  return http::parse_url(url)->target() == "/" ? url + "/api/v2/summary.json" : url;
}

std::string page_url(const std::string& text) {
  if (!http::parse_url(text) || text.find_first_of("?#") != std::string::npos)
    throw BadValue("not the address of the status page; write https://HOST or https://HOST/PATH");
  return without_end_slashes(text);
}

std::string alertmanager_url(const std::string& text) {
  constexpr std::string_view route = "/api/v2/alerts";
  std::string url = without_end_slashes(receiver_url(text));
  if (url.ends_with(route)) url.resize(url.size() - route.size());
  return url;
}

http::Address listen_address(const std::string& text) {
  const auto address = http::parse_address(text.starts_with(':') ? "0.0.0.0" + text : text);
  if (!address)
    reject(text, "is not an address; write HOST:PORT, such as 127.0.0.1:10471, with a port from 1 to 65535");
  return *address;
}

std::string web_url_for(const std::string& api_url) {
  const http::Url url = *http::parse_url(api_url);
  const std::string authority = url.origin.authority();
  const bool has_own_host = url.path.empty() && authority.starts_with("api.");
  return (url.origin.tls ? "https://" : "http://") + authority.substr(has_own_host ? 4 : 0);
}

std::string repo_glob(const std::string& text) { return (contains(text, "/") ? "" : "*/") + name(text); }

}  // namespace runnerwatch::config::values

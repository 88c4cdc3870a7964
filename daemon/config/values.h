#pragma once

#include "detect/finding.h"
#include "http/url.h"

// Text from the file, a flag or the environment, to a checked value. Each throws BadValue, and none repeats a secret.
namespace runnerwatch::config::values {

Duration duration(const std::string& text);
Duration positive_duration(const std::string& text);
double share(const std::string& text);
double price(const std::string& text);
int positive_number(const std::string& text);
std::size_t count(const std::string& text);
bool flag(const std::string& text);
std::string incident_kind(const std::string& text);
// Monday is 0.
std::size_t weekday(const std::string& text);
Duration time_of_day(const std::string& text);
std::string time_zone(const std::string& text);
detect::Severity severity(const std::string& text);
// Empty for "auto".
std::optional<Duration> duration_or_auto(const std::string& text);
std::optional<fleet::Version> latest_version(const std::string& text);

std::string org(const std::string& text);
std::string repo(const std::string& text);
std::string repo_pattern(const std::string& text);
// Without an owner it is of any.
std::string repo_glob(const std::string& text);
// With "enterprises/" before it, as its scope is named.
std::string enterprise(const std::string& text);
std::string scope(const std::string& text);
std::string label(const std::string& text);
// For something that the operator names, such as a receiver.
std::string name(const std::string& text);

std::string token(const std::string& text);
std::string api_url(const std::string& text);
std::string receiver_url(const std::string& text);
// For one that is sent a secret: https, or else loopback. It ends in no slash.
std::string secure_base_url(const std::string& text);
std::string alertmanager_url(const std::string& text);
// It ends in no slash.
std::string prometheus_url(const std::string& text);
std::string status_url(const std::string& text);
std::string page_url(const std::string& text);
http::Address listen_address(const std::string& text);

// Where people find what the API at this address serves.
std::string web_url_for(const std::string& api_url);

}  // namespace runnerwatch::config::values

#include <fmt/format.h>

#include "config/sections.h"
#include "detect/detector.h"

namespace runnerwatch::config {
namespace {

using Kind = notify::ReceiverOptions::Kind;

// Given as KEY, or in the file that KEY_file names.
std::optional<std::string> read_url(const Setting& section, const std::string& key,
                                    std::string (*parse)(const std::string&) = values::receiver_url) {
  const auto plain = section.find(key);
  const auto file = section.find(key + "_file");
  if (plain && file) section.fail(fmt::format("needs either {0} or {0}_file, not both", key));
  if (plain) return plain->as(parse);
  if (file) return file->checked([&] { return parse(file->secret()); });
  return std::nullopt;
}

std::string required_url(const Setting& section, const std::string& key) {
  const auto url = read_url(section, key);
  if (!url) section.fail(fmt::format("needs either {0} or {0}_file", key));
  return *url;
}

std::string required_token(const Setting& section, const std::string& key) {
  const auto file = section.find(key);
  if (!file) section.fail("needs " + key);
  return file->token();
}

std::string slack_user_id(const std::string& text) {
  if (text.size() < 2 || !contains("UW", text.substr(0, 1)) ||
      text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") != std::string::npos)
    throw BadValue("not a user id such as U012AB3CD; in Slack, open the person's profile, and choose Copy member ID");
  return text;
}

bool is_weekly(const std::string& text) {
  if (lower(text) != "weekly" && lower(text) != "never") throw BadValue("write weekly, or never");
  return lower(text) == "weekly";
}

Kind read_teams(const Setting& section) {
  section.expect_keys({"webhook_url", "webhook_url_file"});
  return notify::TeamsOptions{required_url(section, "webhook_url")};
}

Kind read_slack(const Setting& section) {
  section.expect_keys({"webhook_url_file", "webhook_url", "token_file", "channel", "api_url", "api_url_file",
                       "app_token_file", "operators"});
  notify::SlackOptions slack{.webhook_url = read_url(section, "webhook_url").value_or("")};
  const bool by_token = section.find("token_file") || section.find("channel");
  if (by_token == !slack.webhook_url.empty())
    section.fail("needs either webhook_url or webhook_url_file, or else token_file and channel");
  const bool has_buttons = section.find("app_token_file") || section.find("operators");
  if (has_buttons && !by_token) section.fail("buttons need a bot; give token_file and channel in place of the webhook");
  if (!by_token) return slack;
  if (has_buttons) slack.app_token = required_token(section, "app_token_file");
  if (slack.app_token.starts_with("xoxb-"))
    section.find("app_token_file")->fail("this is the bot's token; make an app-level one, which begins xapp-");
  section.append("operators", slack.operators, slack_user_id);
  if (has_buttons && slack.operators.empty())
    section.fail("needs operators, the user ids of those who may press its buttons");
  slack.token = required_token(section, "token_file");
  if (!section.find("channel")) section.fail("needs a channel, in quotes, such as \"#ci\"");
  section.read("channel", slack.channel, values::name);
  slack.api_url = read_url(section, "api_url", values::secure_base_url).value_or(slack.api_url);
  return slack;
}

Kind read_webhook(const Setting& section) {
  section.expect_keys({"url", "url_file", "secret_file", "basic_auth", "headers"});
  const auto secret = section.find("secret_file");
  return notify::WebhookOptions{required_url(section, "url"), secret ? secret->secret() : "",
                                read_request_headers(section)};
}

Kind read_alertmanager(const Setting& section) {
  section.expect_keys({"urls", "resend_every", "basic_auth", "headers"});
  notify::AlertmanagerOptions alertmanager{.headers = read_request_headers(section)};
  section.append("urls", alertmanager.urls, values::alertmanager_url);
  if (alertmanager.urls.empty()) section.fail(R"(needs urls, such as ["http://127.0.0.1:9093"])");
  sort_unique(alertmanager.urls);
  section.read("resend_every", alertmanager.resend_every, values::positive_duration);
  return alertmanager;
}

Kind read_pagerduty(const Setting& section) {
  section.expect_keys({"routing_key_file", "url", "url_file"});
  notify::PagerDutyOptions pagerduty{required_token(section, "routing_key_file")};
  pagerduty.url = read_url(section, "url", values::secure_base_url).value_or(pagerduty.url);
  return pagerduty;
}

Kind read_exec(const Setting& section) {
  section.expect_keys({"command", "timeout", "max_running", "max_attempts"});
  notify::ExecOptions exec;
  const auto command = section.find("command");
  if (command) exec.command = command->words();
  if (exec.command.empty() || exec.command.front().empty())
    section.fail("needs a command, as a list of words, such as [/usr/local/bin/recycle, --force]");
  section.read("timeout", exec.timeout, values::positive_duration);
  section.read("max_running", exec.max_running, values::positive_number);
  section.read("max_attempts", exec.max_attempts, values::positive_number);
  return exec;
}

constexpr auto kinds = std::to_array<std::pair<std::string_view, Kind (*)(const Setting&)>>({
    {"slack", read_slack},
    {"teams", read_teams},
    {"webhook", read_webhook},
    {"alertmanager", read_alertmanager},
    {"pagerduty", read_pagerduty},
    {"exec", read_exec},
});

std::string cause_named(const std::string& text, const judge::OperatorRules& own) {
  std::vector<std::string> causes = detect::causes_of_incidents();
  const auto is_own = [&](const judge::OperatorRule& rule) { return rule.name == text; };
  if (std::ranges::any_of(own, is_own)) return text;
  if (holds(causes, lower(text)) || judge::built_in(lower(text))) return lower(text);
  throw BadValue(fmt::format("\"{}\" is not a cause; the nearest is {}", shorten(text, 80),
                             std::ranges::min(causes, {}, std::bind_front(edit_distance, lower(text)))));
}

void read_match(const Setting& section, const judge::OperatorRules& own_causes, alert::Route& route) {
  section.expect_keys({"kind", "cause", "scope", "pool", "repo", "owner"});
  section.append("owner", route.owners, values::name);
  section.append("kind", route.kinds, values::incident_kind);
  section.append("cause", route.causes, [&](const std::string& text) { return cause_named(text, own_causes); });
  section.append("scope", route.scopes, values::name);
  section.append("pool", route.pools, lower);
  section.append("repo", route.repos, values::repo_glob);
}

notify::ReceiverOptions read_receiver(const Setting& entry, const fleet::Policy& policy) {
  std::vector<std::string_view> keys{"name", "min_severity", "match", "summary"};
  std::ranges::transform(kinds, std::back_inserter(keys), [](const auto& kind) { return kind.first; });
  entry.expect_keys(keys);
  notify::ReceiverOptions receiver;
  entry.read("name", receiver.name, values::name);
  if (receiver.name.empty()) entry.fail("needs a name, for the log and the metrics");
  entry.read("min_severity", receiver.route.min_severity, values::severity);
  if (const auto match = entry.find("match")) read_match(*match, policy.causes, receiver.route);

  const auto is_given = [&](const auto& kind) { return entry.find(kind.first).has_value(); };
  if (std::ranges::count_if(kinds, is_given) != 1) {
    const std::vector<std::string> names(keys.end() - kinds.size(), keys.end());
    entry.fail(fmt::format("needs exactly one of {}; use an entry for each", name_some(names, names.size())));
  }
  const auto& [key, read] = *std::ranges::find_if(kinds, is_given);
  receiver.kind = read(*entry.find(key));
  entry.read("summary", receiver.wants_summary, is_weekly);
  if (receiver.wants_summary && (key == "pagerduty" || key == "alertmanager"))
    entry.find("summary")->fail("a summary is no alert; send it to slack, teams, webhook or exec");
  for (const std::string& owner : receiver.route.owners) {
    const auto is_named = [&](const fleet::PoolRule& pool) {
      return !pool.owner.empty() && matches_glob(owner, pool.owner);
    };
    if (std::ranges::none_of(policy.pools, is_named))
      entry.find("match")->find("owner")->fail(
          fmt::format("no entry of pools has the owner \"{}\"", shorten(owner, 80)));
  }
  return receiver;
}

}  // namespace

void read_alerts(const Setting& section, Config& config) {
  section.expect_keys(
      {"receivers", "group_wait", "update_every", "resolve_after", "repeat", "heartbeat_url", "heartbeat_url_file"});
  alert::Timing& timing = config.monitor.timing;
  section.read("group_wait", timing.group_wait, values::duration);
  section.read("update_every", timing.update_every, values::duration);
  section.read("resolve_after", timing.resolve_after, values::duration);
  section.read("repeat", timing.repeat, values::positive_duration);
  config.monitor.heartbeat_url = read_url(section, "heartbeat_url").value_or("");

  const auto entries = section.find("receivers");
  if (!entries) return;
  auto& receivers = config.monitor.receivers;
  for (const Setting& entry : entries->items()) {
    notify::ReceiverOptions receiver = read_receiver(entry, config.monitor.policy);
    if (std::ranges::count(receivers, receiver.name, &notify::ReceiverOptions::name) > 0) {
      entry.find("name")->fail("another receiver has this name; give each its own");
    }
    receivers.push_back(std::move(receiver));
  }
}

}  // namespace runnerwatch::config

#include <fmt/format.h>

#include "config/sections.h"
#include "config/values.h"

namespace runnerwatch::config {
namespace {

// Given as KEY, or in the file that KEY_file names.
std::string read_url(const Setting& section, const std::string& key) {
  const auto plain = section.find(key);
  const auto file = section.find(key + "_file");
  if (plain.has_value() == file.has_value()) section.fail(fmt::format("needs either {0} or {0}_file", key));
  return plain ? plain->as(values::receiver_url) : file->checked([&] { return values::receiver_url(file->secret()); });
}

notify::SlackOptions read_slack(const Setting& section) {
  section.expect_keys({"webhook_url_file", "webhook_url"});
  return {read_url(section, "webhook_url")};
}

notify::WebhookOptions read_webhook(const Setting& section) {
  section.expect_keys({"url", "url_file", "secret_file"});
  const auto secret = section.find("secret_file");
  return {read_url(section, "url"), secret ? secret->secret() : ""};
}

notify::ReceiverOptions read_receiver(const Setting& entry) {
  entry.expect_keys({"name", "slack", "webhook", "min_severity"});
  notify::ReceiverOptions receiver;
  entry.read("name", receiver.name, values::name);
  if (receiver.name.empty()) entry.fail("needs a name, for the log and the metrics");
  entry.read("min_severity", receiver.route.min_severity, values::severity);
  const auto slack = entry.find("slack");
  const auto webhook = entry.find("webhook");
  if (slack.has_value() == webhook.has_value()) entry.fail("needs either slack or webhook; use an entry for each");
  if (slack) receiver.kind = read_slack(*slack);
  if (webhook) receiver.kind = read_webhook(*webhook);
  return receiver;
}

}  // namespace

void read_alerts(const Setting& section, Config& config) {
  section.expect_keys({"receivers", "group_wait", "update_every", "resolve_after", "repeat"});
  alert::Timing& timing = config.monitor.timing;
  section.read("group_wait", timing.group_wait, values::duration);
  section.read("update_every", timing.update_every, values::duration);
  section.read("resolve_after", timing.resolve_after, values::duration);
  section.read("repeat", timing.repeat, values::positive_duration);

  const auto entries = section.find("receivers");
  if (!entries) return;
  auto& receivers = config.monitor.receivers;
  for (const Setting& entry : entries->items()) {
    notify::ReceiverOptions receiver = read_receiver(entry);
    if (std::ranges::count(receivers, receiver.name, &notify::ReceiverOptions::name) > 0) {
      entry.find("name")->fail("another receiver has this name; give each its own");
    }
    receivers.push_back(std::move(receiver));
  }
}

}  // namespace runnerwatch::config

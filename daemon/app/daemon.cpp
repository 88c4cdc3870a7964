#include "app/daemon.h"

#include <csignal>
#include <future>
#include <thread>

#include <malloc.h>
#include <spdlog/spdlog.h>
#include <systemd/sd-daemon.h>

#include "app/driver.h"
#include "app/process_metrics.h"
#include "app/slack_sockets.h"
#include "app/stall_watch.h"
#include "base/build_info.h"
#include "core/report_query.h"
#include "net/server.h"
#include "store/directory.h"
#include "store/past.h"
#include "store/store.h"
#include "text/headlines.h"
#include "web/routes.h"

namespace runnerwatch::app {
namespace {

// From the loop itself, so that systemd notices if it stops turning.
void feed_watchdog(net::Timer& timer) {
  std::uint64_t microseconds = 0;
  if (sd_watchdog_enabled(0, &microseconds) <= 0) return;
  sd_notify(0, "WATCHDOG=1");
  timer.after(std::chrono::ceil<Duration>(std::chrono::microseconds(microseconds / 2)),
              [&timer] { feed_watchdog(timer); });
}

void log_configuration(const config::Config& config) {
  spdlog::info(
      "runnerwatch {} is watching {} through {}; metrics are at http://{}/metrics, and \"runnerwatch console\" prints "
      "a link to the console",
      program_version(), name_some(config.monitor.policy.watched(), 20), config.monitor.github.api_url,
      config.listen.text());
  if (config.webhook_listen)
    spdlog::info("taking GitHub's webhooks at http://{}/webhook", config.webhook_listen->text());
  if (config.proxy)
    spdlog::info("https goes through the proxy {}, except as NO_PROXY says", config.proxy->address.text());
  if (config.monitor.dry_run)
    spdlog::warn("this is a dry run: nothing is sent, and the state is neither read nor stored");
  if (config.monitor.receivers.empty()) {
    spdlog::warn("no alert will be sent; set SLACK_WEBHOOK_URL, or alerts.receivers in the configuration");
  }
}

web::Access access_in(const config::Config& config, const std::string& own_token) {
  web::Access access{config.admin_token.empty() ? own_token : config.admin_token,
                     config.anyone_may_read,
                     {},
                     config.user_header,
                     config.proxy_secret,
                     config.operators};
  if (!config.listen.is_loopback() && config.allowed_hosts.empty()) return access;
  auto& names = access.host_names.emplace(config.allowed_hosts);
  names.push_back(lower(config.listen.host));
  if (const auto page = http::parse_url(config.monitor.policy.page_url))
    names.push_back(lower(page->origin.address.host));
  return access;
}

// Kubernetes changes a mounted file by pointing its link at a new one.
std::vector<std::filesystem::path> link_targets(const config::Config& config) {
  std::error_code ignored;
  auto places =
      list_of(config.named_files, [&](const std::filesystem::path& file) { return canonical(file, ignored); });
  places.push_back(canonical(config.file, ignored));
  return places;
}

// A name look-up can't be cancelled, and closing the loop would wait for it.
void exit_soon_regardless() {
  std::thread([] {
    std::this_thread::sleep_for(2s);
    std::_Exit(0);
  }).detach();
}

// A server that a reload can open, move or close.
class Listener {
 public:
  Listener(net::Loop& loop, net::Server::Handler handler, net::ServerLimits limits = {})
      : loop_(loop), handler_(std::move(handler)), limits_(limits) {}

  // Throws net::ListenError, and then stays where it was.
  void move_to(const std::optional<http::Address>& address) {
    if (address == address_) return;
    try {
      open(address);
    } catch (const net::ListenError&) {
      open(address_);
      throw;
    }
    address_ = address;
  }

 private:
  // The old address is given up first, since the new one may include it.
  void open(const std::optional<http::Address>& address) {
    server_.reset();
    if (address) server_.emplace(loop_, *address, handler_, limits_);
  }

  net::Loop& loop_;
  net::Server::Handler handler_;
  net::ServerLimits limits_;
  std::optional<http::Address> address_;
  std::optional<net::Server> server_;
};

class Daemon {
 public:
  explicit Daemon(std::function<config::Config()> load) : load_(std::move(load)), config_(load_()) {
    // A full disk under a limit on the size of files, and a closed pipe, are errors like any other.
    loop_.on_signals({SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGXFSZ}, [this](int number) {
      if (number == SIGHUP) reload();
      if (number == SIGTERM || number == SIGINT) wind_down();
    });
    start_logging(config_.debug);
    // A dry run must not mark as told what the real daemon has yet to tell.
    if (!config_.monitor.dry_run) {
      directory_.emplace(config_.state_dir);
      store_.emplace(directory_->database());
    }
    own_token_ = directory_ ? directory_->admin_token() : store::admin_token_for_a_dry_run(config_.state_dir);
    access_ = access_in(config_, own_token_);
    routes_.move_to(config_.listen);
    webhooks_.move_to(config_.webhook_listen);
    driver_.emplace(loop_, config_, store_ ? store_->load() : core::State(), [this](core::Change change) {
      if (store_) store_->save_before_sending(driver_->monitor(), change, keep_since());
      note_health_of_store();
      return store_ && store_->error().empty();
    });
    buttons_.emplace(loop_, *driver_, config_);
  }

  void run() {
    log_configuration(config_);
    // In a dry run or on a full disk, there may be no token that a command could find.
    const bool has_no_token_file = !directory_ || (!directory_->has_published_token() && config_.admin_token.empty());
    if (has_no_token_file && !config_.anyone_may_read)
      spdlog::info("to log in to the console: http://{}/{}", config_.listen.text(),
                   web::new_login_link(login_codes_, loop_.now()));
    sd_notify(0, "READY=1");
    feed_watchdog(watchdog_);
    check_files_and_summary();
    saving_.after(config_.monitor.policy.interval / 4, [this] { save_routinely(); });
    loop_.run();
    if (store_) store_->save_everything(driver_->monitor(), keep_since());
    note_health_of_store();
    for (const auto& [name, summary] : driver_->monitor().dispatcher().summaries()) {
      if (summary.pending == 0) continue;
      spdlog::warn("{} for {} {}", count_of(summary.pending, "message"), name,
                   health_.store_error.empty() ? "will be sent at the next start" : "can't be kept");
    }
    exit_soon_regardless();
  }

 private:
  http::Response answer(const http::Request& request) {
    const StallWatch stall(loop_, health_.longest_stall_by_request);
    health_.longest_stall =
        std::max({health_.longest_stall, health_.longest_stall_by_request, driver_->longest_stall()});
    health_.buttons_error = buttons_->error();
    return web::respond(request, context());
  }

  web::Context context() {
    return {.monitor = driver_->monitor(),
            .health = health_,
            .access = access_,
            .login_codes = login_codes_,
            .commit = [this] { driver_->step(); },
            .store_history = [this] { save_routinely(); },
            .now = loop_.now(),
            .history = store_ ? store::archive_in(directory_->database()) : nullptr,
            .keep_history = config_.keep_history,
            .process_metrics = [this] { return process_metrics(started_); }};
  }

  http::Response answer_webhook(const http::Request& request) {
    const StallWatch stall(loop_, health_.longest_stall);
    return web::receive_webhook(request, config_.webhook_secret, driver_->monitor(), health_.webhooks, loop_.now());
  }

  Time keep_since() const { return loop_.now() - config_.keep_history; }

  void save_routinely() {
    const StallWatch stall(loop_, health_.longest_stall);
    if (directory_) directory_->publish_admin_token();
    if (!store_) driver_->monitor().history() = {};
    saving_.after(store_ ? store_->save_routinely(driver_->monitor(), keep_since()) : 1min,
                  [this] { save_routinely(); });
    note_health_of_store();
  }

  void check_files_and_summary() {
    auto places = link_targets(config_);
    if (std::exchange(link_targets_, places) != places) reload();
    if (store_ && driver_->monitor().ready() && driver_->monitor().dispatcher().is_owed_a_summary(loop_.now()))
      summarise_week();
    checking_.after(std::min<Duration>(config_.monitor.policy.interval, 5s), [this] { check_files_and_summary(); });
  }

  void summarise_week() {
    if (loop_.now() < summary_tried_at_ + 10min) return;
    summary_tried_at_ = loop_.now();
    save_routinely();
    constexpr Duration week = 7 * one_day;
    core::ReportQuery query(driver_->monitor(), loop_.now() - week, week, config_.keep_history,
                            health_.store_error.empty(), loop_.now());
    const auto headlines = std::make_shared<std::packaged_task<std::vector<std::string>()>>(
        [query = std::move(query), archive = store::archive_in(directory_->database())] {
          return text::headlines(query.answer(*archive, false));
        });
    loop_.in_background([headlines] { (*headlines)(); },
                        [this, headlines] {
                          try {
                            driver_->monitor().send_summary(headlines->get_future().get(), loop_.now());
                            driver_->step();
                          } catch (const std::exception& error) {
                            spdlog::warn("can't make the weekly summary, and will try again: {}", error.what());
                          }
                        });
  }

  void note_health_of_store() {
    if (!store_) return;
    health_.store_error = store_->error();
    health_.set_aside = store_->set_aside();
  }

  void reload() {
    try {
      config::Config config = load_();
      if (config.state_dir != config_.state_dir) throw config::Error("state_dir has changed, which takes a restart");
      move_listeners(config);
      config_ = std::move(config);
      access_ = access_in(config_, own_token_);
    } catch (const std::runtime_error& error) {
      health_.reload_error = error.what();
      spdlog::error("can't reload, so the old configuration stays in force: {}", error.what());
      return;
    }
    health_.reload_error.clear();
    spdlog::info("reloaded the configuration");
    log_configuration(config_);
    driver_->reconfigure(config_);
    buttons_->reconfigure(config_);
    link_targets_ = link_targets(config_);
  }

  void move_listeners(const config::Config& config) {
    routes_.move_to(config.listen);
    try {
      webhooks_.move_to(config.webhook_listen);
    } catch (const net::ListenError&) {
      routes_.move_to(config_.listen);
      throw;
    }
  }

  // A delivery that is cut off would be sent again at the next start, so those under way get a moment to end.
  void wind_down() {
    if (std::exchange(stopping_, true)) return;
    sd_notify(0, "STOPPING=1");
    spdlog::info("stopping");
    patience_.after(2s, [this] { loop_.stop(); });
    driver_->wind_down([this] { loop_.stop(); });
  }

  std::function<config::Config()> load_;
  config::Config config_;
  net::Loop loop_;
  std::optional<store::Directory> directory_;
  std::optional<store::Store> store_;
  std::optional<Driver> driver_;
  std::optional<SlackSockets> buttons_;
  std::vector<std::filesystem::path> link_targets_ = link_targets(config_);
  Time summary_tried_at_ = long_ago;
  Time started_ = loop_.now();
  web::DaemonHealth health_;
  std::string own_token_;  // For want of one in the configuration.
  web::Access access_;
  web::LoginCodes login_codes_;
  Listener routes_{loop_, [this](const http::Request& request) { return answer(request); }};
  // GitHub's payloads reach 25 MB.
  Listener webhooks_{loop_,
                     [this](const http::Request& request) { return answer_webhook(request); },
                     {.connections = 64, .body = std::uint64_t{25} << 20}};
  net::Timer saving_{loop_};
  net::Timer checking_{loop_};
  net::Timer watchdog_{loop_};
  net::Timer patience_{loop_};
  bool stopping_ = false;
};

}  // namespace

void run_daemon(const std::function<config::Config()>& load) {
  // Gives back the room of a large reply, which glibc would keep for good, and keeps the room that each step reuses.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  Daemon(load).run();
}

}  // namespace runnerwatch::app

#include "app/slack_sockets.h"

#include <spdlog/spdlog.h>

#include "core/buttons.h"
#include "net/web_socket.h"

namespace runnerwatch::app {

class SlackSockets::Link : public std::enable_shared_from_this<Link> {
 public:
  Link(SlackSockets& owner, notify::SlackOptions options)
      : owner_(owner), options_(std::move(options)), timer_(owner.loop_) {}

  void connect_after(Duration pause) {
    timer_.after(pause, [this] {
      owner_.client_.send(notify::request_for_a_socket(options_),
                          [weak = weak_from_this()](const http::Result& result) {
                            if (const auto self = weak.lock()) self->open(result);
                          });
    });
  }

  const std::string& error() const { return error_; }

 private:
  void open(const http::Result& result) {
    const auto address = notify::address_of_socket(result);
    if (const auto* error = std::get_if<http::Error>(&address)) return fail(error->message);
    // The last one takes presses until Slack closes it.
    retiring_ = std::move(socket_);
    const int number = ++sockets_;
    is_replaced_ = false;
    const auto ended = [this, number](const std::string& why) {
      if (number == sockets_ && !is_replaced_) fail(why);
    };
    socket_ = std::make_unique<net::WebSocket>(
        owner_.client_, std::get<std::string>(address),
        net::WebSocket::Handlers{[this, number](std::string_view frame) { return answer(frame, number); }, ended});
  }

  std::string answer(std::string_view text, int number) {
    const notify::Frame frame = notify::decode_frame(text);
    if (frame.type == "hello") {
      if (sockets_ == 1 || !error_.empty()) spdlog::info("Slack's buttons are connected");
      error_.clear();
      connected_at_ = owner_.loop_.now();
    }
    if (frame.type == "disconnect" && number == sockets_ && !std::exchange(is_replaced_, true)) connect_after(pause());
    if (frame.press) owner_.take(*frame.press, options_.app_token);
    return frame.reply;
  }

  void fail(const std::string& why) {
    if (std::exchange(error_, why) != why) spdlog::warn("Slack's buttons don't work, and it will keep trying: {}", why);
    connect_after(pause());
  }

  // It grows while connections don't last.
  Duration pause() {
    if (std::exchange(connected_at_, never) < owner_.loop_.now() - 1min) failures_ = 0;
    return back_off(500ms, ++failures_, 1min);
  }

  SlackSockets& owner_;
  notify::SlackOptions options_;
  net::Timer timer_;
  std::unique_ptr<net::WebSocket> socket_;
  std::unique_ptr<net::WebSocket> retiring_;
  int sockets_ = 0;
  int failures_ = 0;
  bool is_replaced_ = false;
  Time connected_at_ = never;
  std::string error_;
};

SlackSockets::SlackSockets(net::Loop& loop, Driver& driver, const config::Config& config)
    : loop_(loop), driver_(driver), client_(loop, {.proxy = config.proxy}) {
  reconfigure(config);
}

SlackSockets::~SlackSockets() = default;

void SlackSockets::reconfigure(const config::Config& config) {
  auto before = std::exchange(links_, {});
  receivers_.clear();
  for (const notify::ReceiverOptions& receiver : config.monitor.receivers) {
    const auto* slack = std::get_if<notify::SlackOptions>(&receiver.kind);
    // A dry run would take presses from the real daemon.
    if (!slack || slack->app_token.empty() || config.monitor.dry_run) continue;
    receivers_[receiver.name] = *slack;
    const std::string key = slack->api_url + " " + slack->app_token;
    links_.insert(before.extract(key));
    if (!links_.contains(key)) (links_[key] = std::make_shared<Link>(*this, *slack))->connect_after({});
  }
}

std::string SlackSockets::error() const {
  for (const auto& [_, link] : links_) {
    if (!link->error().empty()) return link->error();
  }
  return "";
}

void SlackSockets::take(const notify::Press& press, const std::string& app_token) {
  const notify::SlackOptions* receiver = find_in(receivers_, press.receiver);
  if (!receiver || receiver->app_token != app_token) {
    spdlog::warn("a button of \"{}\" was pressed, which is no receiver here; each daemon needs a Slack app of its own",
                 printable(shorten(press.receiver, 80)));
    return;
  }
  const std::string answer = core::take_press(driver_.monitor(), press, receiver->operators, loop_.now());
  driver_.step();
  client_.send(notify::answer_to(press, answer, *receiver), [](const http::Result& /*result*/) {});
}

}  // namespace runnerwatch::app

#pragma once

#include "notify/options.h"
#include "notify/receiver.h"

namespace runnerwatch::notify {

void add_buttons(boost::json::object& message, const alert::Delivery& delivery, const Buttons& buttons);

struct Press {
  std::string button;  // ack, silence, rerun or drain
  std::string story;
  std::string runner;
  std::string receiver;
  std::string user_id;
  std::string user_name;
  std::string channel;
};

// One of Socket Mode.
struct Frame {
  std::string type;
  std::string reply;  // To be sent back at once, if not empty.
  std::optional<Press> press;
};

Frame decode_frame(std::string_view text);

// Each address serves once.
http::Request request_for_a_socket(const SlackOptions& options);
// The address, or else why there is none.
std::variant<std::string, http::Error> address_of_socket(const http::Result& result);

// Only whoever pressed sees it.
http::Request answer_to(const Press& press, const std::string& text, const SlackOptions& options);

}  // namespace runnerwatch::notify

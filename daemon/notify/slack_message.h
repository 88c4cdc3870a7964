#pragma once

#include "text/chat_message.h"

namespace runnerwatch::notify {

// In Block Kit, within Slack's limits. Names go only into plain text, where markup and mentions do nothing.
boost::json::object slack_message(const text::ChatMessage& message);

// Slack's errors are words such as "no_service". Any other text could repeat a secret, and gives none.
std::string slack_error_word(std::string_view text);

}  // namespace runnerwatch::notify

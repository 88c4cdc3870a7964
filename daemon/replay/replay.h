#pragma once

#include "actions/decide/ledger.h"
#include "core/options.h"
#include "replay/recording.h"

namespace runnerwatch::replay {

// One request to a receiver: several deliveries if it is a digest.
struct Message {
  Time at;
  std::string receiver;
  std::vector<alert::Delivery> deliveries;
};

struct Played {
  Time from;
  Time to;
  std::size_t jobs = 0;
  std::vector<std::string> receivers;
  std::vector<std::string> notes;  // What the recording lacks, and what was assumed.
  std::vector<actions::Action> actions;
};

struct NothingToPlay : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Plays a recording to a monitor with these options, in virtual time. Jobs from before `from` are only learnt from.
// Throws NothingToPlay.
Played play(Recording recording, core::Options options, std::optional<Time> from,
            const std::function<void(const Message&)>& on_message);

}  // namespace runnerwatch::replay

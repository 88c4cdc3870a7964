#pragma once

#include "actions/decide/options.h"
#include "github/schedule/plan.h"
#include "machines/options.h"
#include "notify/receiver.h"

namespace runnerwatch::core {

struct Options {
  github::Options github;
  github::Plan plan = github::keep_watching();
  machines::Options machines;
  actions::Options actions;
  fleet::Policy policy;
  alert::Timing timing;
  std::vector<notify::ReceiverOptions> receivers;
  text::CommandLine commands;
  std::string heartbeat_url;
  bool dry_run = false;
  // Is given what a dry run would send, in place of the log.
  std::function<void(const std::string& receiver, const notify::Batch& batch)> on_dry_run;
};

}  // namespace runnerwatch::core

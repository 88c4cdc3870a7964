#include "base/json_line.h"
#include "notify/receiver.h"

namespace runnerwatch::notify {
namespace {

class Exec final : public Receiver {
 public:
  explicit Exec(ExecOptions options) : options_(std::move(options)) {}

  // A command may change things, so one that keeps failing is not run for ever.
  SendingRules sending_rules() const override {
    return {.most_attempts = options_.max_attempts, .at_once = static_cast<std::size_t>(options_.max_running)};
  }

  Action render(const Batch& batch, Time /*now*/) override {
    return Command{options_.command, json_line(to_json(batch.front().delivery)), options_.timeout};
  }

  std::string destination() const override { return "exec"; }

 private:
  ExecOptions options_;
};

}  // namespace

Receivers ExecOptions::make() const { return {std::make_shared<Exec>(*this)}; }

}  // namespace runnerwatch::notify

#include <boost/json/serialize.hpp>

#include "notify/receiver.h"

namespace runnerwatch::notify {
namespace {

class Exec final : public Receiver {
 public:
  explicit Exec(ExecOptions options) : options_(std::move(options)) {}

  // A command may change things, so one that keeps failing is not run for ever.
  Manners manners() const override {
    return {.most_attempts = options_.max_attempts, .at_once = static_cast<std::size_t>(options_.max_running)};
  }

  Action render(const Batch& batch, Time /*now*/) const override {
    return Command{options_.command, boost::json::serialize(to_json(batch.front().delivery)) + "\n", options_.timeout};
  }

  std::string destination() const override { return "exec"; }

 private:
  ExecOptions options_;
};

}  // namespace

Receivers make_receivers(const ExecOptions& options) { return {std::make_shared<Exec>(options)}; }

}  // namespace runnerwatch::notify

#pragma once

#include "web/context.h"

namespace runnerwatch::web {

// Every runnerwatch_ metric, built from the model as it is now.
class Exporter final : public prometheus::Collectable {
 public:
  explicit Exporter(const Context& context) : context_(context) {}

  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  const Context& context_;
};

}  // namespace runnerwatch::web

#include "accuracy/stage.h"

#include <cmath>

namespace runnerwatch::accuracy {

std::vector<sim::Runner*> Pool::servers() const {
  std::vector<sim::Runner*> all = machines;
  all.insert(all.end(), borrowed.begin(), borrowed.end());
  return all;
}

sim::Labels for_run(sim::Labels labels, const sim::Run& run) {
  for (std::string& label : labels) {
    if (const std::size_t star = label.find('*'); star != std::string::npos)
      label.replace(star, 1, std::to_string(run.id));
  }
  return labels;
}

Duration Stage::scaled_between(Duration least, Duration most) {
  const double factor = std::pow(to_seconds(most) / to_seconds(least), number(0, 1000) / 1000.0);
  return tick * std::lround(to_seconds(least) * factor / to_seconds(tick));
}

}  // namespace runnerwatch::accuracy

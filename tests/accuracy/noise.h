#pragma once

#include "accuracy/workload.h"

namespace runnerwatch::accuracy {

// Everything that looks like a fault and isn't: wrong flags, incomplete lists, passing errors, ghosts, re-runs,
// held and hosted jobs, blips, scale-downs, and a broken main branch.
class Noise {
 public:
  Noise(Stage& stage, Workload& workload);

  void step();

 private:
  std::optional<http::Response> disturb(const sim::Target& target);
  void break_builds();
  void lie_about_a_runner(const Pool& pool);
  void blip(Pool& pool);
  void scale_down(Pool& pool);
  void add_ghost(Pool& pool);
  void add_other_wait(Pool& pool);
  void rerun(Pool& pool);

  Stage& stage_;
  Workload& workload_;
  std::map<const sim::Runner*, Time> last_blip_;
};

}  // namespace runnerwatch::accuracy

#include "github/schedule/plan.h"

#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

template <typename... Each>
Watches gathered(Each... each) {
  Watches watches;
  (watches.push_back(std::move(each)), ...);
  return watches;
}

Watches for_incidents(const fleet::Fleet& fleet, bool goes_on) {
  return gathered(runner_watch(fleet), group_watch(fleet), failure_watch(fleet, goes_on), version_watch(fleet),
                  repo_watch(fleet, goes_on), run_watch(fleet), job_watch(fleet), log_watch(fleet));
}

}  // namespace

Plan keep_watching() {
  return {[](const fleet::Fleet& fleet) {
    Watches watches = for_incidents(fleet, true);
    watches.push_back(past_watch(fleet));
    return watches;
  }};
}

Plan everything_once() {
  return {[](const fleet::Fleet& fleet) { return for_incidents(fleet, false); }, true};
}

Plan the_past_once() {
  return {[](const fleet::Fleet& fleet) {
            return gathered(runner_watch(fleet), group_watch(fleet), failure_watch(fleet, false), repo_watch(fleet),
                            run_watch(fleet), job_watch(fleet), past_watch(fleet));
          },
          true};
}

Plan read_nothing() {
  return {[](const fleet::Fleet&) { return Watches(); }};
}

Plan one_run(Focus focus) {
  return {[](const fleet::Fleet& fleet) {
            return gathered(runner_watch(fleet, fleet::has_unfinished_job), group_watch(fleet), version_watch(fleet));
          },
          true, std::move(focus)};
}

Plan trial(Activities& activities) {
  return {[&activities](const fleet::Fleet& fleet) {
            return gathered(runner_watch(fleet), version_watch(fleet), repo_watch(fleet),
                            trial_watch(fleet, activities));
          },
          true};
}

}  // namespace runnerwatch::github

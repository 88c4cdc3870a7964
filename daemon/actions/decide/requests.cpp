#include "actions/decide/requests.h"

namespace runnerwatch::actions {
namespace {

using Asked = std::vector<const Action*>;

Asked drain_by_hand(const Scene& scene, const Request& request) {
  if (request.reason.empty()) throw BadRequest("a drain needs a reason, for whoever finds it");
  const auto found = runners_named(scene.overview, request.runner);
  if (found.empty()) throw BadRequest(fmt::format("no runner \"{}\" is listed", shorten(request.runner, 80)));
  const auto full_name = [](const fleet::RunnerView* view) { return view->list->owner + "/" + view->runner->name; };
  if (found.size() > 1)
    throw BadRequest("several runners have that name; give one of " + name_some(list_of(found, full_name)));
  const std::string& name = found.front()->runner->name;
  const Action* last = scene.memory.ledger.latest(Kind::drain, name);
  const fleet::OutOfService* out = scene.fleet.drain_of(name);
  if (const std::string& list = found.front()->list->owner;
      (out && !out->is_in(list)) || (last && !last->is_over && last->place != list))
    throw BadRequest("another runner of that name is out of service, and only one can be; undrain it first");
  return {&ask_for_drain(
      scene, *found.front(),
      {.reason = request.reason, .by = request.by, .until = request.length ? scene.now + *request.length : never})};
}

Asked return_by_hand(const Scene& scene, const Request& request) {
  for (const auto& [name, drain] : scene.fleet.drains) {
    if (drain.returned_at == never && is_named(drain.list, name, request.runner))
      return {
          &ask_for_return(scene, std::string(name), request.by, request.reason.empty() ? "asked for" : request.reason)};
  }
  throw BadRequest(fmt::format("no runner \"{}\" is out of service", shorten(request.runner, 80)));
}

Asked rerun_by_hand(const Scene& scene, const Request& request) {
  if (!scene.options.rerun) throw BadRequest("re-running needs actions.rerun in the configuration");
  Asked asked;
  bool is_going_on = false;
  for (const auto& [id, lost] : scene.memory.lost_runs) {
    const bool is_meant =
        id == request.run || lost.has_job(request.job) || (!request.story.empty() && lost.story == request.story);
    if (!is_meant) continue;
    const Action* earlier = find_in(scene.memory.ledger.actions, lost.action);
    if (earlier && (!earlier->is_over || earlier->outcome == Outcome::done)) {
      asked.push_back(earlier);
    } else if (lost.is_judged) {
      asked.push_back(&ask_for_rerun(scene, id, request.by));
    }
    is_going_on = !lost.is_judged;
  }
  if (!asked.empty()) return asked;
  throw BadRequest(
      is_going_on
          ? "its run has not been seen to end, or some of its failures are still to be read; try again in a while"
          : "no job of it is known to have been lost in the last four days; runnerwatch explain says why it failed");
}

}  // namespace

std::vector<const Action*> take_request(const Scene& scene, const Request& request) {
  switch (request.kind) {
    case Kind::rerun: return rerun_by_hand(scene, request);
    case Kind::drain: return drain_by_hand(scene, request);
    case Kind::undrain: return return_by_hand(scene, request);
    case Kind::comment: throw BadRequest("comments are made unasked; runnerwatch explain --markdown prints one");
    case Kind::prune: break;
  }
  if (!scene.options.prune) throw BadRequest("pruning needs actions.prune in the configuration");
  return ask_for_pruning(scene, request.length.value_or(scene.options.prune->after), request.by);
}

}  // namespace runnerwatch::actions

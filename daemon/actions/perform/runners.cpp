#include <boost/json/serialize.hpp>

#include "actions/perform/task.h"
#include "github/api/read.h"

namespace runnerwatch::actions {
namespace {

namespace json = boost::json;
using github::Fields;

class RunnerTask : public Task {
 public:
  using Task::Task;

  void begin() override {
    read(
        runner_path(),
        [this](const json::value& body) {
          runner_ = body;
          Fields(runner_).text("name") == action_.target ? go_on() : find_gone();
        },
        [this](const Reply& reply) { reply.status == 404 ? check_that_it_is_gone() : fail(reply); });
  }

 protected:
  virtual void go_on() = 0;
  virtual void find_gone() { finish(Outcome::refused, "It is no longer registered."); }

  std::string runner_path() const {
    return fmt::format("{}/actions/runners/{}", github::owner_path(action_.place), action_.subject);
  }
  std::string groups_path() const { return github::owner_path(action_.place) + "/actions/runner-groups"; }
  std::string place_in(fleet::Id group) const {
    return fmt::format("{}/{}/runners/{}", groups_path(), group, action_.subject);
  }

  std::vector<std::string> labels_of_type(bool is_custom) const {
    std::vector<std::string> names;
    for (const json::value& each : Fields(runner_).optional_list("labels")) {
      if ((Fields(each).optional_text("type") == "custom") == is_custom) names.push_back(Fields(each).text("name"));
    }
    return names;
  }

  // Gives 0 if it is in none of these. Lists have been seen to leave out a runner's group.
  void find_group_among(std::vector<fleet::Id> groups, const std::function<void(fleet::Id)>& then) {
    if (const auto listed = Fields(runner_).optional_number("runner_group_id")) return then(*listed);
    if (groups.empty()) return then(0);
    const fleet::Id group = groups.back();
    groups.pop_back();
    read_list(
        fmt::format("{}/{}/runners", groups_path(), group), "runners",
        [=, this](const json::value& members) {
          const auto is_it = [&](const json::value& member) { return Fields(member).number("id") == action_.subject; };
          std::ranges::any_of(members.get_array(), is_it) ? then(group) : find_group_among(groups, then);
        },
        [=, this](const Reply& reply) { reply.status == 404 ? find_group_among(groups, then) : fail(reply); });
  }

  json::value runner_;

 private:
  // A 404 can also mean a missing permission.
  void check_that_it_is_gone() {
    read(github::owner_path(action_.place) + "/actions/runners?per_page=1",
         [this](const json::value&) { find_gone(); });
  }
};

class DrainTask final : public RunnerTask {
 public:
  using RunnerTask::RunnerTask;

 private:
  const std::string& group_name() const { return means_.options.drain->group; }
  void use_labels_instead(const Reply& /*refusal*/) { take_labels(); }

  void go_on() override {
    // Only an organisation's groups say which repositories may use them.
    if (fleet::is_repository(action_.place) || fleet::is_enterprise(action_.place)) return take_labels();
    read_list(
        groups_path(), "runner_groups", [this](const json::value& groups) { choose_group(groups.get_array()); },
        std::bind_front(&DrainTask::use_labels_instead, this));
  }

  void choose_group(const json::array& groups) {
    groups_ = list_of(groups, [](const json::value& group) { return Fields(group).number("id"); });
    const auto* found = std::ranges::find_if(groups, [&](const json::value& group) {
      return equal_ignoring_case(Fields(group).text("name"), group_name());
    });
    if (found == groups.end()) {
      const json::object group{
          {"name", group_name()}, {"visibility", "selected"}, {"selected_repository_ids", json::array()}};
      return write(
          fmt::format("make the group {}, and move it there", group_name()),
          {"POST", groups_path(), {}, json::serialize(group)},
          [this](const json::value& made) { move_to(Fields(made).number("id")); },
          std::bind_front(&DrainTask::use_labels_instead, this));
    }
    const std::string open = fmt::format(
        "Repositories may use the group {}, so it would still get jobs there. Take them out of it, or name another.",
        group_name());
    if (Fields(*found).optional_text("visibility") != "selected") return finish(Outcome::failed, open);
    const fleet::Id id = Fields(*found).number("id");
    read_list(fmt::format("{}/{}/repositories", groups_path(), id), "repositories",
              [=, this](const json::value& repos) {
                repos.get_array().empty() ? move_to(id) : finish(Outcome::failed, open);
              });
  }

  void move_to(fleet::Id group) {
    find_group_among(groups_, [=, this](fleet::Id own) {
      const std::string done = fmt::format("It was moved to the group {}, which no repository may use.", group_name());
      if (own == 0) return finish(Outcome::failed, "No group lists it, so it couldn't be put back.");
      if (own == group)
        return succeed(means_.memory.removals.contains(action_.target)
                           ? done
                           : "Someone had moved it there already, and will have to move it back.");
      if (!means_.options.dry_run) means_.memory.removals[action_.target] = {own, group};
      write(
          "move it to the group " + group_name(), {"PUT", place_in(group)},
          [=, this](const json::value&) { succeed(done); }, std::bind_front(&DrainTask::give_up, this));
    });
  }

  void take_labels() {
    const std::vector<std::string> custom = labels_of_type(true);
    const std::string reach =
        fmt::format("Jobs that ask for no more than {} can still reach it.", name_some(labels_of_type(false)));
    const std::string done = "No group could serve, so its custom labels were taken. " + reach;
    if (custom.empty() && means_.memory.removals.contains(action_.target)) return succeed(done);
    if (custom.empty())
      return finish(Outcome::failed,
                    "No group could serve, and it has no custom label to take. Stop its service instead.");
    if (!means_.options.dry_run) means_.memory.removals[action_.target] = {.labels = custom};
    write(
        "take its labels " + name_some(custom), {"DELETE", runner_path() + "/labels"},
        [=, this](const json::value&) { succeed(done); }, std::bind_front(&DrainTask::give_up, this));
  }

  void finish(Outcome outcome, std::string detail) override {
    if (outcome != Outcome::done && fleet().drain_of(action_.target, action_.place))
      detail += " Here it counts as out of service all the same, and raises nothing until undrain.";
    Task::finish(outcome, std::move(detail));
  }

  void give_up(const Reply& reply) {
    means_.memory.removals.erase(action_.target);
    fail(reply);
  }

  void succeed(const std::string& detail) {
    if (DrainChanges* changes = find_in(means_.memory.removals, action_.target)) changes->made_at = means_.now;
    if (!fleet().drain_of(action_.target, action_.place))
      means_.observer.take_drain(action_.target, {.reason = action_.reason,
                                                  .by = action_.by,
                                                  .story = action_.story,
                                                  .since = means_.now,
                                                  .until = action_.until,
                                                  .list = action_.place});
    finish(Outcome::done, detail);
  }

  std::vector<fleet::Id> groups_;
};

class UndrainTask final : public RunnerTask {
 public:
  using RunnerTask::RunnerTask;

 private:
  void go_on() override {
    const DrainChanges* known = find_in(means_.memory.removals, action_.target);
    if (!known) return succeed("There was nothing to put back on GitHub.");
    const DrainChanges changes = *known;
    if (changes.group == 0) return restore_labels(changes.labels);
    find_group_among({changes.group}, [=, this](fleet::Id group) {
      const std::string done = "It was moved back to its own group.";
      if (group != changes.group)
        return succeed(action_.tries > 0 ? done : "Someone has moved it since, so it was left there.");
      write(
          "move it back to its own group", {"PUT", place_in(changes.own_group)},
          [=, this](const json::value&) { succeed(done); },
          [this](const Reply& reply) {
            reply.status == 404
                ? finish(Outcome::failed, "Its own group is gone. Move it to another on GitHub, and undrain it again.")
                : fail(reply);
          });
    });
  }

  void restore_labels(const std::vector<std::string>& labels) {
    const std::string done = fmt::format("It has its labels back: {}.", name_some(labels));
    if (!labels_of_type(true).empty())
      return succeed(action_.tries > 0 ? done
                                       : fmt::format("Someone has given it labels since, so it did not get back {}.",
                                                     name_some(labels, labels.size())));
    const json::object body{{"labels", json::array(labels.begin(), labels.end())}};
    write("give it its labels back", {"PUT", runner_path() + "/labels", {}, json::serialize(body)},
          [=, this](const json::value&) { succeed(done); });
  }

  void find_gone() override { succeed("It is no longer registered as it was, so there was nothing to put back."); }

  void succeed(const std::string& detail) {
    means_.memory.removals.erase(action_.target);
    means_.observer.take_return(action_.target, means_.now);
    finish(Outcome::done, detail);
  }
};

class PruneTask final : public RunnerTask {
 public:
  using RunnerTask::RunnerTask;

 private:
  static constexpr const char* deleted = "Its registration was deleted.";

  void go_on() override {
    if (Fields(runner_).text("status") != "offline" || Fields(runner_).flag("busy"))
      return finish(Outcome::refused, "It has come online, or has a job.");
    write(
        "delete its registration", {"DELETE", runner_path()},
        [this](const json::value&) { finish(Outcome::done, deleted); },
        [this](const Reply& reply) {
          reply.status == 404 || reply.status == 422 ? finish(Outcome::refused, reply.error + ".") : fail(reply);
        });
  }

  void find_gone() override { find_done(deleted, "It is no longer registered."); }
};

}  // namespace

std::unique_ptr<Task> drain_task(Task::Means means, Action& action) {
  return std::make_unique<DrainTask>(std::move(means), action);
}

std::unique_ptr<Task> undrain_task(Task::Means means, Action& action) {
  return std::make_unique<UndrainTask>(std::move(means), action);
}

std::unique_ptr<Task> prune_task(Task::Means means, Action& action) {
  return std::make_unique<PruneTask>(std::move(means), action);
}

}  // namespace runnerwatch::actions

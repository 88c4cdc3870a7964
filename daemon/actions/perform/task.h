#pragma once

#include "actions/decide/policy.h"
#include "actions/perform/writer.h"
#include "github/api/fields.h"

namespace runnerwatch::actions {

// One try at an action. It reads how things stand, and then writes what is still lacking. So after a crash or a lost
// answer it is simply begun again, and finds out what happened.
class Task {
 public:
  struct Means {
    Writer& writer;
    Memory& memory;
    fleet::Observer& observer;
    Options options;
    Time now;
  };

  Task(Means means, Action& action) : means_(std::move(means)), action_(action) {}
  virtual ~Task() = default;

  virtual void begin() = 0;
  // Its action may be over, or put off.
  bool has_ended() const { return has_ended_; }

 protected:
  using Then = std::function<void(const boost::json::value& body)>;
  using OnRefusal = std::function<void(const Reply& reply)>;

  // Without `on_refusal`, a refusal fails the action.
  void read(const std::string& path, Then then, OnRefusal on_refusal = {});
  // Every page. `key` is empty for a bare list.
  void read_list(const std::string& path, const std::string& key, const Then& then, const OnRefusal& on_refusal = {},
                 boost::json::array so_far = {});
  // `intent` completes "It would …".
  void write(const std::string& intent, http::Request request, Then then, OnRefusal on_refusal = {});

  virtual void finish(Outcome outcome, std::string detail);
  void fail(const Reply& reply);
  // GitHub is found as the action would leave it.
  void find_done(const std::string& by_us, const std::string& by_another);
  const fleet::Fleet& fleet() const { return means_.observer.fleet(); }

  Means means_;
  Action& action_;

 private:
  void send(http::Request request, Then then, OnRefusal on_refusal);
  void put_off(const Reply& reply);

  bool has_ended_ = false;
};

std::unique_ptr<Task> rerun_task(Task::Means means, Action& action);
std::unique_ptr<Task> comment_task(Task::Means means, Action& action);
std::unique_ptr<Task> drain_task(Task::Means means, Action& action);
std::unique_ptr<Task> undrain_task(Task::Means means, Action& action);
std::unique_ptr<Task> prune_task(Task::Means means, Action& action);

// What its credential must be allowed.
std::string_view permission_for(Kind kind);

}  // namespace runnerwatch::actions

#include <boost/json/serialize.hpp>

#include "actions/perform/task.h"
#include "github/api/read.h"
#include "text/actions.h"

namespace runnerwatch::actions {
namespace {

class CommentTask final : public Task {
 public:
  using Task::Task;

  void begin() override {
    const PullRequest* known = pull();
    if (!known) return finish(Outcome::refused, "The pull request has been forgotten.");
    std::vector<JobNote> notes;
    for (const auto& [_, of_workflow] : known->notes) notes.insert(notes.end(), of_workflow.begin(), of_workflow.end());
    body_ = text::comment_on(known->commit, notes, fleet().policy.causes);
    may_add_comment_ = known->comment == 0 && std::ranges::any_of(notes, &JobNote::is_not_caused_by_change);
    read(fmt::format("{}/pulls/{}", home(), action_.subject),
         [this, commit = known->commit](const boost::json::value& body) {
           const github::Fields fields(body);
           const auto head = fields.optional_object("head");
           may_add_comment_ =
               may_add_comment_ && head && head->text("sha") == commit && fields.optional_text("state") != "closed";
           learn_own_name();
         });
  }

 private:
  struct Comment {
    fleet::Id id = 0;
    std::string body;
  };

  PullRequest* pull() const { return find_in(means_.memory.pulls, {action_.repo, action_.subject}); }
  std::string home() const { return github::owner_path(action_.place); }
  std::string list_path() const { return fmt::format("{}/issues/{}/comments", home(), action_.subject); }
  std::string path_of(fleet::Id comment) const { return fmt::format("{}/issues/comments/{}", home(), comment); }
  std::string request_body() const { return boost::json::serialize(boost::json::object{{"body", body_}}); }

  // Anyone can put the marker into a comment.
  void learn_own_name() {
    if (means_.writer.is_an_app()) return read_own_comments(&CommentTask::post_or_edit);
    read("/user", [this](const boost::json::value& body) {
      login_ = github::Fields(body).text("login");
      read_own_comments(&CommentTask::post_or_edit);
    });
  }

  void read_own_comments(void (CommentTask::*next)(const std::vector<Comment>&)) {
    read_list(list_path(), "", [this, next](const boost::json::value& all) {
      std::vector<Comment> own;
      for (const boost::json::value& each : all.get_array()) {
        const github::Fields fields(each);
        const auto user = fields.optional_object("user");
        const bool is_ours =
            user && (login_.empty() ? user->optional_text("type") == "Bot" : user->optional_text("login") == login_);
        if (is_ours && fields.optional_text("body").starts_with(text::comment_marker))
          own.push_back({fields.number("id"), fields.text("body")});
      }
      if (PullRequest* known = pull(); known && !own.empty()) known->comment = own.front().id;
      (this->*next)(own);
    });
  }

  void post_or_edit(const std::vector<Comment>& own) {
    if (own.empty() && !may_add_comment_)
      return finish(Outcome::refused,
                    "The pull request has moved on or been closed, or someone has deleted the comment.");
    if (own.empty()) {
      return write("add a comment", {"POST", list_path(), {}, request_body()}, [this](const boost::json::value& body) {
        added_ = github::Fields(body).number("id");
        read_own_comments(&CommentTask::withdraw_if_second);
      });
    }
    if (trim(own.front().body) == trim(body_))
      return find_done("The comment is up to date.", "The comment says so already.");
    write("edit its comment", {"PATCH", path_of(own.front().id), {}, request_body()},
          [this](const boost::json::value&) { finish(Outcome::done, "The comment was edited."); });
  }

  // Another daemon may have posted in the same moment.
  void withdraw_if_second(const std::vector<Comment>& own) {
    if (own.empty() || own.front().id == added_) return finish(Outcome::done, "A comment was added.");
    write("delete a second comment", {"DELETE", path_of(added_)}, [this](const boost::json::value&) {
      finish(Outcome::refused, "Another daemon had just commented, so this comment was deleted again.");
    });
  }

  std::string body_;
  std::string login_;
  bool may_add_comment_ = false;
  fleet::Id added_ = 0;
};

}  // namespace

std::unique_ptr<Task> comment_task(Task::Means means, Action& action) {
  return std::make_unique<CommentTask>(std::move(means), action);
}

}  // namespace runnerwatch::actions

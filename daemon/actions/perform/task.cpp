#include "actions/perform/task.h"

#include "github/api/decode.h"

namespace runnerwatch::actions {
namespace {

// A drain can take three writes.
constexpr int most_tries = 5;
constexpr std::size_t entries_of_a_page = 100;
constexpr std::size_t longest_list = 10'000;
constexpr int intervals_of_patience = 720;
// For what was sent to have taken effect, if it is going to.
constexpr int intervals_before_looking_again = 2;

}  // namespace

std::string_view permission_for(Kind kind) {
  if (kind == Kind::rerun) return R"("Actions: write" (classic token: repo))";
  if (kind == Kind::comment) return R"("Pull requests: write" (classic token: repo))";
  return R"("Self-hosted runners: write" for an organisation's runners (classic token: admin:org), or "Administration: write" for a repository's (classic token: repo))";
}

void Task::finish(Outcome outcome, std::string detail) {
  means_.memory.ledger.finish(action_, outcome, std::move(detail));
  has_ended_ = true;
}

void Task::fail(const Reply& reply) {
  finish(Outcome::failed, fmt::format("{}. It needs {}.", reply.error, permission_for(action_.kind)));
}

void Task::find_done(const std::string& by_us, const std::string& by_another) {
  action_.tries > 0 ? finish(Outcome::done, by_us) : finish(Outcome::refused, by_another);
}

void Task::put_off(const Reply& reply) {
  const Duration interval = fleet().policy.interval;
  if (means_.now > action_.at + intervals_of_patience * interval)
    return finish(action_.tries > 0 ? Outcome::unknown : Outcome::failed,
                  fmt::format("It was given up after {}: {}.", describe(means_.now - action_.at), reply.error));
  action_.detail = fmt::format("It will be looked at again: {}.", reply.error);
  action_.not_before = means_.now + std::max(intervals_before_looking_again * interval, (means_.now - action_.at) / 4);
  means_.memory.ledger.has_changed = has_ended_ = true;
}

void Task::send(http::Request request, Then then, OnRefusal on_refusal) {
  const bool writes = request.method != "GET";
  means_.writer.request(
      fleet::owner_of(action_.place), std::move(request),
      [this, writes, then = std::move(then), on_refusal = std::move(on_refusal)](const Reply& reply, Time now) {
        means_.now = now;
        // Neither can have taken effect.
        if (writes && (reply.was_not_sent || reply.status / 100 == 4)) --action_.tries;
        if (reply.may_pass()) return put_off(reply);
        try {
          if (!reply.error.empty()) return on_refusal ? on_refusal(reply) : fail(reply);
          then(reply.body);
        } catch (const github::DecodeError& error) {
          put_off({.error = std::string("GitHub's reply can't be used: ") + error.what()});
        }
      });
}

void Task::read(const std::string& path, Then then, OnRefusal on_refusal) {
  send({.url = path}, std::move(then), std::move(on_refusal));
}

void Task::read_list(const std::string& path, const std::string& key, const Then& then, const OnRefusal& on_refusal,
                     boost::json::array so_far) {
  const std::string page =
      fmt::format("{}?per_page={}&page={}", path, entries_of_a_page, so_far.size() / entries_of_a_page + 1);
  read(
      page,
      [=, this, all = std::move(so_far)](const boost::json::value& body) mutable {
        if (key.empty() && !body.is_array()) throw github::DecodeError("expected a list");
        const boost::json::array& entries = key.empty() ? body.get_array() : github::Fields(body).list(key);
        all.insert(all.end(), entries.begin(), entries.end());
        if (all.size() > longest_list) throw github::DecodeError("the list is too long");
        entries.size() < entries_of_a_page ? then(all) : read_list(path, key, then, on_refusal, std::move(all));
      },
      on_refusal);
}

void Task::write(const std::string& intent, http::Request request, Then then, OnRefusal on_refusal) {
  if (means_.options.dry_run) return finish(Outcome::dry_run, fmt::format("It would {}.", intent));
  if (action_.tries >= most_tries)
    return finish(Outcome::failed,
                  fmt::format("GitHub was asked {} times to {}, with no answer and no effect.", most_tries, intent));
  ++action_.tries;
  action_.detail = fmt::format("GitHub is being asked to {}.", intent);
  action_.not_before = means_.now + intervals_before_looking_again * fleet().policy.interval;
  means_.memory.ledger.has_changed = true;
  send(std::move(request), std::move(then), std::move(on_refusal));
}

}  // namespace runnerwatch::actions

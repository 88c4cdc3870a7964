#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

// Asks once for the id of a repository that is watched by name, where no run has told it. After a rename, only that
// shows whose a webhook is.
class IdentityWatch final : public Watch {
 public:
  explicit IdentityWatch(const fleet::Fleet& fleet) : Watch(fleet, {Endpoint::repo}) {}

  void plan(Agenda& agenda, Time /*now*/) override {
    for (auto entry = fleet_.repos.begin(); entry != fleet_.repos.end() && entry->first < 0; ++entry) {
      const fleet::Repo& repo = entry->second;
      if (repo.github_id == 0 && repo.health.up())
        agenda.plan(repo.scope, {.endpoint = Endpoint::repo, .id = repo.id},
                    {.outcome = {repo.health.read_at(), "its id tells it after a rename"}});
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const fleet::Repo* repo = find_in(fleet_.repos, read.id);
    return repo ? std::optional(Query{owner_path(repo->name)}) : std::nullopt;
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time /*at*/) override {
    observer.take_identity(fleet_.repos.at(read.id), listing.as<fleet::RepoReport>().front());
  }

  ReadResult failed(fleet::Observer& /*observer*/, const Read& /*read*/, const fleet::Failure& failure,
                    Time /*at*/) override {
    return skip_if_refused(failure);
  }
};

}  // namespace

std::unique_ptr<Watch> identity_watch(const fleet::Fleet& fleet) { return std::make_unique<IdentityWatch>(fleet); }

}  // namespace runnerwatch::github

#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

// The latest runner version, and GitHub's cut-off for each version in use.
class VersionWatch final : public Watch {
 public:
  explicit VersionWatch(const fleet::Fleet& fleet)
      : Watch(fleet, {Endpoint::downloads, Endpoint::release, Endpoint::deprecation}) {}

  void plan(Agenda& agenda, Time /*now*/) override {
    const fleet::RunnerList* list = readable_list();
    if (!list) return;
    const Duration period = cadence::settings(fleet_.policy);
    constexpr const char* new_release = "there may be a new release";
    if (!fleet_.policy.detect.latest_version ||
        std::ranges::any_of(fleet_.policy.pools,
                            [](const fleet::PoolRule& rule) { return !rule.detect.latest_version; })) {
      // The downloads are what this server offers its runners; the public release only stands in for them.
      agenda.plan(list->scope, {.endpoint = Endpoint::downloads},
                  {{after(fleet_, downloads_.last_success, period), new_release}});
      if (downloads_.failure && (downloads_.refused() || !downloads_.last_success)) {
        agenda.plan(list->scope, {.endpoint = Endpoint::release},
                    {{after(fleet_, fleet_.versions.health.last_success, period), new_release}});
      }
    }
    const auto& in_use = fleet_.versions.in_use;
    std::erase_if(cutoffs_read_at_, [&](const auto& entry) { return !in_use.contains(entry.first); });
    for (const fleet::Version& version : in_use) {
      agenda.plan(list->scope, {.endpoint = Endpoint::deprecation, .name = version.text()},
                  {{after(fleet_, cutoffs_read_at_[version], period), "the version may have a new cut-off"}});
    }
  }

  std::optional<Query> query(const Read& read) const override {
    if (read.endpoint == Endpoint::release) return Query{"/repos/actions/runner/releases/latest"};
    const fleet::RunnerList* list = readable_list();
    if (!list) return std::nullopt;
    const std::string runners = owner_path(list->owner) + "/actions/runners/";
    return Query{runners + (read.endpoint == Endpoint::downloads ? "downloads" : "deprecations/" + read.name)};
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    if (read.endpoint == Endpoint::deprecation) {
      const fleet::Version version = *fleet::parse_version(read.name);
      observer.take_cutoff(version, listing.as<fleet::CutoffReport>().front(), at);
      cutoffs_read_at_[version] = at;
      return;
    }
    if (read.endpoint == Endpoint::downloads) downloads_.succeed(at);
    observer.take_latest_version(std::ranges::max(listing.as<fleet::Version>()), at);
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    if (read.endpoint == Endpoint::deprecation)
      observer.take_failure_of_cutoff(*fleet::parse_version(read.name), failure, at);
    if (read.endpoint == Endpoint::downloads) downloads_.fail(failure, at);
    const bool release_stands_in = downloads_.refused() || !downloads_.last_success;
    if (read.endpoint == (release_stands_in ? Endpoint::release : Endpoint::downloads)) {
      observer.take_failure(fleet_.versions.health, failure, at);
    }
    return skip_if_refused(failure);
  }

 private:
  // These routes need the permission that a runner list needs, so they are asked of an owner whose list was read.
  const fleet::RunnerList* readable_list() const {
    const fleet::RunnerList* best = nullptr;
    for (const auto& [_, list] : fleet_.lists) {
      if (list.health.last_success && !list.is_placeholder && (!best || (list.health.up() && !best->health.up())))
        best = &list;
    }
    return best;
  }

  fleet::Health downloads_;
  std::map<fleet::Version, std::optional<Time>> cutoffs_read_at_;
};

}  // namespace

std::unique_ptr<Watch> version_watch(const fleet::Fleet& fleet) { return std::make_unique<VersionWatch>(fleet); }

}  // namespace runnerwatch::github

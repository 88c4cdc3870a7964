#include "text/kinds.h"

namespace runnerwatch::text {
namespace {

std::string distance(const fleet::Version& version, const fleet::Version& latest) {
  if (version.major != latest.major) return "a major version";
  return version.minor == latest.minor ? "a patch" : count_of(latest.minor - version.minor, "minor version");
}

std::string impact_of_cutoff(const detect::OldVersion& old, Time github_now) {
  if (!old.cutoff)
    return "GitHub stops giving jobs to old versions. No date is known for this one, which doesn't make it safe.";
  const std::string_view what = old.cutoff_is_of_registering ? "letting new runners register with" : "giving jobs to";
  const std::string when = readable_time(*old.cutoff);
  return *old.cutoff > github_now
             ? fmt::format("GitHub stops {} this version in {}, at {}.", what, describe(*old.cutoff - github_now), when)
             : fmt::format("GitHub stopped {} this version at {}.", what, when);
}

void runner_outdated(WordedFinding& finding, const fleet::Overview& overview) {
  const detect::OldVersion& old = *finding.as<detect::OldVersion>();
  const bool is_behind = old.version < old.latest;
  const std::string target = is_behind ? old.latest->text() : "GitHub's latest release";
  finding.title = fmt::format("outdated runner version {} in {}", old.version.text(), finding.key.scope);
  finding.summary = fmt::format(
      "{} on {}, {}", count_of(finding.runners.size(), "runner is", "runners are"), old.version.text(),
      is_behind ? fmt::format("{} behind {}", distance(old.version, *old.latest), target) : "which GitHub is retiring");
  finding.impact = impact_of_cutoff(old, overview.now + overview.fleet.github_clock_lead);
  finding.advice = finding.machines.are_autoscaled
                       ? fmt::format("Rebuild the runner image with {}, and roll it out.", target)
                       : fmt::format(
                             "Update them to {}. A runner updates itself unless it was configured with --disableupdate "
                             "or can't reach GitHub's downloads.",
                             target);
  if (!is_behind && old.is_pinned) finding.advice += " Then raise latest_version in the configuration.";
  const std::string releases = "https://github.com/actions/runner/releases/";
  finding.links.push_back(is_behind ? alert::Link{"Release " + target, releases + "tag/v" + target}
                                    : alert::Link{"Latest release", releases + "latest"});
}

std::string no_longer_outdated(const Ending& ending, const WordedFinding& last, const fleet::Overview& overview) {
  const std::string& version = last.key.subject;
  if (ending.why == Ending::Why::cutoff_put_off) return fmt::format("GitHub has put off the end of {}.", version);
  if (ending.why == Ending::Why::no_longer_behind) return version + " is no longer behind the latest version.";
  if (ending.why == Ending::Why::downgraded)
    return fmt::format("The runners on {} have gone back to an older version.", version);
  if (ending.resolution == Resolution::recovered) return fmt::format("The runners have moved on from {}.", version);
  if (ending.resolution == Resolution::runners_removed) return fmt::format("The runners on {} were removed.", version);
  return fmt::format("No runner on {} has been seen for {}, but nor has a newer one in its pool.", version,
                     failure_window_of(last, overview));
}

}  // namespace

std::vector<Kind> of_versions() {
  return {{"runner_outdated", "outdated runners", runner_outdated, no_longer_outdated}};
}

}  // namespace runnerwatch::text

#include "config/sections.h"
#include "config/values.h"

namespace runnerwatch::config {
namespace {

template <typename Parse>
void replace_list(const Setting& section, const char* key, std::vector<std::string>& list, Parse parse) {
  if (!section.find(key)) return;
  list.clear();
  section.append(key, list, parse);
}

void read_rerun(const Setting& section, actions::Options::Rerun& rerun) {
  // GitHub's limit.
  constexpr int most_attempts = 50;
  section.expect_keys({"repos", "workflows", "attempts", "per_hour"});
  replace_list(section, "repos", rerun.repos, values::repo_glob);
  replace_list(section, "workflows", rerun.workflows, values::name);
  section.read("attempts", rerun.attempts, values::positive_number);
  section.read("per_hour", rerun.per_hour, values::positive_number);
  if (rerun.attempts < 2 || rerun.attempts > most_attempts)
    section.find("attempts")->fail("it counts the first attempt too; write a number from 2 to 50");
}

void read_drain(const Setting& section, actions::Options::Drain& drain) {
  section.expect_keys({"group", "automatic", "max_share"});
  section.read("group", drain.group, values::name);
  section.read("automatic", drain.automatic, values::flag);
  section.read("max_share", drain.max_share, values::share);
}

}  // namespace

void read_actions(const Setting& section, Config& config) {
  section.expect_keys({"token_file", "app", "dry_run", "rerun", "comment", "drain", "prune"});
  actions::Options& options = config.monitor.actions;
  options.credential = read_credential(section);
  section.read("dry_run", options.dry_run, values::flag);
  if (const auto rerun = section.find("rerun")) read_rerun(*rerun, options.rerun.emplace());
  if (const auto drain = section.find("drain")) read_drain(*drain, options.drain.emplace());
  if (const auto comment = section.find("comment")) {
    comment->expect_keys({"repos"});
    replace_list(*comment, "repos", options.comment.emplace().repos, values::repo_glob);
  }
  if (const auto prune = section.find("prune")) {
    prune->expect_keys({"after"});
    prune->read("after", options.prune.emplace().after, values::positive_duration);
  }
  const bool acts = options.rerun || options.drain || options.comment || options.prune;
  if (acts && !options.credential.given() && section.reads_secrets())
    section.fail("needs token_file or app; the credential that reads is used only if it is named here too");
}

}  // namespace runnerwatch::config

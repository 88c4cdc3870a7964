#include "detect/by_runner.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"

namespace runnerwatch::detect {
namespace {

void add_symptom(Finding& finding, const fleet::Runner& runner, const Symptom& symptom) {
  if (finding.job_ids.empty() && !symptom.job_url.empty())
    finding.links.insert(finding.links.begin(), {"Job", symptom.job_url});
  name_runner(finding, runner.name, symptom.since, symptom.evidence);
  finding.runners_churn = finding.runners_churn || runner.ephemeral;
  std::ranges::copy(symptom.job_ids, std::back_inserter(finding.job_ids));
  std::ranges::copy(symptom.repos, std::back_inserter(finding.repos));
}

}  // namespace

std::vector<Finding> find_by_runner(const fleet::Survey& survey, std::string_view kind, std::string_view title,
                                    const std::function<std::optional<Symptom>(const fleet::RunnerView&)>& examine,
                                    const Wording& wording) {
  std::vector<Finding> findings;
  for (const auto& [name, pool] : survey.pools) {
    std::optional<Finding> finding;
    Machines machines;
    for (const fleet::RunnerView& view : pool.runners) {
      const auto symptom = examine(view);
      if (!symptom) continue;
      if (!finding) finding = pool_finding(survey, kind, name, title);
      add_symptom(*finding, *view.runner, *symptom);
      machines.add(*view.runner);
    }
    if (!finding || !survey.sees_runners(name.scope)) continue;
    sort_unique(finding->job_ids);
    sort_unique(finding->repos);
    finding->summary = fmt::format("{} in {}: {}", count_of(finding->runners.size(), wording.one, wording.several),
                                   short_name(name.name), name_some(finding->runners));
    finding->impact = wording.impact;
    finding->advice = wording.advice(machines);
    findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace runnerwatch::detect

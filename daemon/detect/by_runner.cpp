#include "detect/by_runner.h"

#include <fmt/format.h>

#include "base/text.h"
#include "detect/describe.h"

namespace runnerwatch::detect {
namespace {

void add_symptom(Finding& finding, const fleet::RunnerView& view, const Symptom& symptom) {
  if (finding.jobs.empty() && !symptom.jobs.empty() && !symptom.jobs.back().url.empty())
    finding.links.insert(finding.links.begin(), {"Job", symptom.jobs.back().url});
  name_runner(finding, ref_to(view), symptom.since, symptom.evidence);
  for (const JobRef& job : symptom.jobs) finding.add(job);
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
      add_symptom(*finding, view, *symptom);
      machines.add(*view.runner);
    }
    if (!finding) continue;
    finding->summary = count_of(finding->runners.size(), wording.one, wording.several) + place_and_runners(*finding);
    finding->impact = wording.impact;
    finding->advice = wording.advice(machines);
    findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace runnerwatch::detect

#include "fleet/facts/reports.h"
#include "fleet/facts/run.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::size_t usual_bytes = 1024;

std::size_t bytes_in(const std::string& text) { return text.size(); }

std::size_t bytes_in(const std::vector<std::string>& texts) {
  return sum_of(texts, [](const std::string& text) { return sizeof(std::string) + text.size(); });
}

template <typename... Texts>
std::size_t beyond_the_usual(const Texts&... texts) {
  return std::max((bytes_in(texts) + ...), usual_bytes) - usual_bytes;
}

}  // namespace

std::size_t bulk_of(const RunnerReport& runner) { return beyond_the_usual(runner.name, runner.labels.names()); }

std::size_t bulk_of(const JobReport& job) {
  return beyond_the_usual(job.workflow, job.name, job.url, job.conclusion, job.labels.names(), job.runner_name,
                          job.runner_group, job.failed_step.name);
}

std::size_t bulk_of(const RunReport& run) {
  return beyond_the_usual(run.status, run.conclusion, run.commit, run.workflow_name, run.workflow_path, run.refs,
                          run.called_workflows);
}

std::size_t bulk_of(const RepoReport& repo) { return beyond_the_usual(repo.name); }

std::size_t bulk_of(const GroupReport& group) {
  return beyond_the_usual(group.name, group.only_workflows.value_or(std::vector<std::string>()));
}

std::size_t bulk_of_jobs(const Run& run) {
  return sum_of(run.jobs, [](const auto& job) { return bulk_of(job.second); });
}

}  // namespace runnerwatch::fleet

#include <fmt/format.h>

#include "base/text.h"
#include "fleet/blame/verdict.h"
#include "github/api/log_tail.h"
#include "github/schedule/run_reader.h"
#include "judge/rules.h"
#include "real_failures/real_failures.h"
#include "support/catch.h"

namespace runnerwatch::judge {
namespace {

const std::string exit_1 = "Process completed with exit code 1.";

Verdict verdict_of(const std::string& step_name, const std::vector<Annotation>& annotations,
                   const std::string& log = "", const char* conclusion = "failure", const OperatorRules& own = {}) {
  const FailedStep step{step_name};
  Evidence evidence{conclusion, true, step.name, read_annotations(&annotations, step, true, own), "failure"};
  evidence.clues.log = read_log(end_of_step(log, step), step, own);
  return judge(evidence, own);
}

std::string step_in(unsigned stages) {
  for (const char* name : {"Test", "Initialize containers", "Set up job", "Checkout", "Post Run x"}) {
    if ((stage_of(name) & stages) != 0) return name;
  }
  return "";
}

}  // namespace

TEST_CASE("each wording in the table gives its cause, and no earlier rule hides it") {
  for (const Rule& rule : rules()) {
    REQUIRE(built_in(rule.cause));
    for (const std::string_view wording : rule.wordings) {
      CAPTURE(wording);
      CHECK(lower(wording) == wording);
      std::string line = join(split(wording, '*'), " x ");
      if (contains(line, "5xx")) line.replace(line.find("5xx"), 3, "503");
      if (rule.sort == Rule::Sort::remote) line += " (pypi.org)";
      CHECK(verdict_of(step_in(rule.stages), {{line}}).cause == rule.cause);
    }
  }
}

TEST_CASE("GitHub's own endings give their causes") {
  using Row = std::tuple<const char*, const char*, const char*>;
  const auto [conclusion, message, cause] =
      GENERATE(Row{"failure", "The self-hosted runner: a-1 lost communication with the server. Verify it.",
                   "lost_communication"},
               Row{"failure", "Operating system is shutting down for computer 'a'", "runner_shutdown"},
               Row{"failure", "You are running out of disk space.", "job_failed"},
               Row{"cancelled", "The job has exceeded the maximum execution time while awaiting a runner for 24h0m0s",
                   "no_runner"},
               Row{"cancelled", "The job has exceeded the maximum execution time of 6h0m0s", "timed_out"},
               Row{"failure", "The action 'test' has timed out after 5 minutes.", "timed_out"},
               Row{"cancelled", "The strategy configuration was canceled because \"a\" failed", "fail_fast"},
               Row{"failure", "Process completed with exit code 143.", "killed"},
               Row{"failure", "Process completed with exit code 1370.", "job_failed"},
               Row{"failure", "The operation was canceled.", "interrupted"},
               Row{"cancelled", "The operation was canceled.", "cancelled_unasked"},
               Row{"cancelled", "The run was canceled by someone.", "cancelled"}, Row{"timed_out", "", "timed_out"});
  CHECK(verdict_of("Test", {{message}}, "", conclusion).cause == cause);
}

TEST_CASE("where no wording is known, the step decides") {
  const auto [step, cause] =
      GENERATE(table<std::string, std::string>({{"Set up job", "setup_failed"},
                                                {"Set up runner", "hook_failed"},
                                                {"Complete runner", "hook_failed"},
                                                {"Initialize containers", "containers_failed"},
                                                {"Pull ghcr.io/acme/tool:1", "containers_failed"},
                                                {"Run actions/checkout@v4", "checkout_failed"},
                                                {"Checkout flow tests", "job_failed"},
                                                {"Run actions/setup-node@v4", "action_failed"},
                                                {"Run acme/lint@v1", "job_failed"},
                                                {"Post Run actions/cache@v4", "cleanup_failed"},
                                                {"Post a comment", "job_failed"},
                                                {"", "unknown"}}));
  CHECK(verdict_of(step, {{"It went wrong."}}).cause == cause);
  CHECK(verdict_of("Checkout the data", {{exit_1}}).cause == "job_failed");
}

TEST_CASE("only what ended the step counts") {
  const std::string full = "OSError: [Errno 28] No space left on device\n";
  const std::string end = "##[error]" + exit_1 + "\n";
  const auto [log, cause] = GENERATE_COPY(table<std::string, std::string>(
      {{full + end, "disk_full"},
       {"\x1b[31mNo space\x1b[0m left on device\r\n" + end, "disk_full"},
       {full + join(std::vector<std::string>(30, "    at Object.write (fs.js:1:1)\n"), "") + end, "disk_full"},
       {"FAILED test_a.py - " + full + "== 1 failed in 2s ==\n" + end, "disk_full"},
       {full + "== 1 failed in 2s ==\n" + end, "inconclusive"},
       {full + "AssertionError: 1 != 2\n" + end, "job_failed"},
       {"AssertionError: expected 'No space left on device'\n" + end, "job_failed"},
       {"test_no_space: No space left on device ... ok\n" + end, "job_failed"},
       {full + join(std::vector<std::string>(20, "compiling\n"), "") + end, "job_failed"},
       {full + "##[group]Run make\n##[endgroup]\n" + end, "job_failed"},
       {"##[group]Run x\ntest $x = 'No space left on device'\n##[endgroup]\n" + end, "job_failed"},
       {end + "Post job cleanup.\n" + full, "job_failed"},
       {"The runner has received a shutdown signal.\n" + end, "job_failed"},
       {"connect ECONNREFUSED 127.0.0.1:5432\n" + end, "job_failed"},
       {"line 1: cargo: command not found\n" + end, "environment"},
       {"open /etc/x: permission denied\nFAIL acme/app 0.1s\n" + end, "job_failed"},
       {"WARNING: Retrying pypi.org: Read timed out\nSuccessfully installed ruff\nF401\n" + end, "job_failed"},
       {"WARN cache write skipped: No space left on device\n" + end, "job_failed"},
       {"GET /download/report 500 Internal Server Error\n" + end, "connection_failed"},
       {"connect ECONNREFUSED 10.0.0.5:443\n" + end, "connection_failed"},
       {"GET http://shop.internal: 503 Service Unavailable\n" + end, "connection_failed"},
       {"GET https://pypi.org/simple: 503 Service Unavailable\n" + end, "service_error"},
       {"GET https://api.github.com/x: 503 Service Unavailable\n" + end, "github_error"}}));
  CAPTURE(log);
  CHECK(verdict_of("Test", {{exit_1}}, log).cause == cause);
}

TEST_CASE("a host or key that the workflow chose is not the runner's fault") {
  CHECK(verdict_of("Checkout", {{"git@github.com: Permission denied (publickey)."}}).cause == "workflow_error");
  CHECK(verdict_of("Initialize containers", {{"lookup ghrc.example: no such host"}}).blame == Blame::unknown);
  CHECK(verdict_of("Initialize containers", {{"lookup ghcr.io: no such host"}}).cause == "dns_failed");
}

TEST_CASE("a warning, or an annotation on a source file, clears no step of the workflow's") {
  CHECK(verdict_of("Test", {{"No space left on device", false}, {exit_1}}).cause == "job_failed");
  CHECK(verdict_of("Test", {{"No space left on device", true, true}, {exit_1}}).cause == "job_failed");
  CHECK(verdict_of("Set up job", {{"Failed to download action 'x'", false}}).cause == "action_download");
  std::vector<Annotation> many(400, {"Something is wrong."});
  many.push_back({"The runner lost communication with the server."});
  CHECK(verdict_of("Test", many).cause == "lost_communication");
}

TEST_CASE("the first of the operator's rules wins, wherever it matches") {
  const OperatorRules own{{"first", "Alpha", Blame::external}, {"second", "beta", Blame::job}};
  CHECK(verdict_of("Test", {{"BETA"}}, "ALPHA\n##[error]x", "failure", own).cause == "first");
  CHECK(verdict_of("Set up runner", {{"beta: No space left on device"}}, "", "failure", own).blame == Blame::job);
}

TEST_CASE("a log's times tell the failed step from others that had errors") {
  const std::string log =
      "2026-03-02T09:00:00.1Z ##[group]Run a\n2026-03-02T09:00:01.1Z ##[error]allowed to fail\n"
      "2026-03-02T09:00:05.1Z ##[group]Run b\n2026-03-02T09:01:00.1Z ##[error]this\n"
      "2026-03-02T09:01:00.2Z ##[group]Run c\n2026-03-02T09:01:00.3Z ##[error]at once\n"
      "2026-03-02T09:01:00.4Z ##[group]Run d\n2026-03-02T09:05:00.1Z ##[error]later\n";
  const FailedStep step{"b", *parse_iso_time("2026-03-02T09:00:05Z"), *parse_iso_time("2026-03-02T09:01:00Z")};
  CHECK(end_of_step(log, step).lines == std::vector<std::string_view>{"##[error]this"});
  CHECK(end_of_step(std::string_view(log).substr(log.find("2026-03-02T09:05")), step).lines.empty());
}

TEST_CASE("a store that sends another part of a log, or all of a long one, is not believed") {
  github::LogTail tail;
  REQUIRE(tail.take({206, {{"Content-Range", "bytes 0-0/100000"}}, "x"}));
  CHECK(tail.range() == "bytes=34464-99999");
  CHECK_FALSE(tail.take({206, {{"Content-Range", "bytes 0-65535/100000"}}, std::string(65536, 'x')}));
  CHECK_FALSE(github::LogTail().take({206, {{"Content-Range", "bytes 0-0/*"}}, "x"}));
  CHECK_FALSE(github::LogTail().take({200, {}, std::string(github::LogTail::most_bytes, 'x')}));
  CHECK(github::LogTail().take({200, {}, "short"}));
}

TEST_CASE("the rules meet their targets on the real failures that they were tuned on") {
  const blame::Score score = blame::score_failures(SOURCE_DIR "/tests/real_failures/tuned.jsonl");
  CAPTURE(score.text());
  CHECK(score.meets_targets());
}

TEST_CASE("an old version takes both halves of GitHub's warning") {
  const auto warning_in = [](const std::string& message) {
    const github::Listing annotations{std::vector{Annotation{message}}};
    return github::version_warning_in({github::Endpoint::annotations}, &annotations);
  };
  const auto warning =
      warning_in("You are currently using runner version 2.317.0. Please update to the latest version 2.319.0");
  REQUIRE(warning);
  CHECK(warning->running == fleet::Version{2, 317, 0});
  CHECK(warning->latest == fleet::Version{2, 319, 0});
  CHECK_FALSE(warning_in("test runner version 1.2.3 crashed"));
}

}  // namespace runnerwatch::judge

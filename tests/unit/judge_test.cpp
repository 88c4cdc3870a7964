#include <fmt/format.h>

#include "base/text.h"
#include "fleet/blame/verdict.h"
#include "github/api/log_tail.h"
#include "github/schedule/run_reader.h"
#include "judge/own_error.h"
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
    for (const std::string_view wording : rule.phrases) {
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
               Row{"failure", "You are running out of disk space.", "unknown_error"},
               Row{"cancelled", "The job has exceeded the maximum execution time while awaiting a runner for 24h0m0s",
                   "no_runner"},
               Row{"cancelled", "The job has exceeded the maximum execution time of 6h0m0s", "timed_out"},
               Row{"failure", "The action 'test' has timed out after 5 minutes.", "timed_out"},
               Row{"cancelled", "The strategy configuration was canceled because \"a\" failed", "fail_fast"},
               Row{"failure", "Process completed with exit code 143.", "killed"},
               Row{"failure", "Process completed with exit code 1370.", "unknown_error"},
               Row{"cancelled", "Runner a-1 did not respond to a cancelation request with 00:05:00.", "cancel_ignored"},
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
                                                {"Checkout flow tests", "unknown_error"},
                                                {"Run actions/setup-node@v4", "action_failed"},
                                                {"Run acme/lint@v1", "unknown_error"},
                                                {"Post Run actions/cache@v4", "cleanup_failed"},
                                                {"Post a comment", "unknown_error"},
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
       {"test_no_space: No space left on device ... ok\n" + end, "unknown_error"},
       {full + join(std::vector<std::string>(20, "compiling\n"), "") + end, "job_failed"},
       {full + join(std::vector<std::string>(40, "Cache hits 0\n"), "") + end, "disk_full"},
       {full + "Retrying in 5s\n" + join(std::vector<std::string>(40, "Cache hits 0\n"), "") + end, "unknown_error"},
       {full + "##[group]Run make\n##[endgroup]\n" + end, "job_failed"},
       {"##[group]Run x\ntest $x = 'No space left on device'\n##[endgroup]\n" + end, "job_failed"},
       {end + "Post job cleanup.\n" + full, "job_failed"},
       {"The runner has received a shutdown signal.\n" + end, "unknown_error"},
       {"connect ECONNREFUSED 127.0.0.1:5432\n" + end, "job_failed"},
       {"line 1: cargo: command not found\n" + end, "environment"},
       {"open /etc/x: permission denied\nFAIL acme/app 0.1s\n" + end, "job_failed"},
       {"WARNING: Retrying pypi.org: Read timed out\nSuccessfully installed ruff\nF401\n" + end, "job_failed"},
       {"WARN cache write skipped: No space left on device\n" + end, "unknown_error"},
       {"GET /download/report 500 Internal Server Error\n" + end, "connection_failed"},
       {"connect ECONNREFUSED 10.0.0.5:443\n" + end, "connection_failed"},
       {"GET http://shop.internal: 503 Service Unavailable\n" + end, "connection_failed"},
       {"GET https://pypi.org/simple: 503 Service Unavailable\n" + end, "service_error"},
       {"GET https://api.github.com/x: 503 Service Unavailable\n" + end, "github_error"}}));
  CAPTURE(log);
  CHECK(verdict_of("Test", {{exit_1}}, log).cause == cause);
}

TEST_CASE("the change is surely to blame only for an error of its own") {
  const std::string line = GENERATE(
      as<std::string>{}, "AssertionError: 3 != 4", "FAILED tests/a.py::test_sum - ValueError: 3", "  2 failing",
      "app/a.go:12:3: x declared and not used", "A.cs(3,1): oops", "  12:5  error  Unexpected var  no-var",
      "Diff in src/a.rs:3:", "x.sh: line 3: unexpected EOF while looking for matching `\"' https://github.com",
      "  File \"/work/app/a.py\", line 3, in f\n    g()\nValueError: 3",
      "a.c:3:1: error: no\n" + join(std::vector<std::string>(60, "Cache hits 0\n"), ""));
  CAPTURE(line);
  const Verdict verdict = verdict_of("Test", {{exit_1}}, line + "\n##[error]" + exit_1);
  CHECK(verdict.cause == "job_failed");
  CHECK(verdict.is_sure);
  CHECK(verdict.evidence.clues.log.own_error != 0);
}

TEST_CASE("without an error of its own, the change is blamed unsurely or not at all") {
  const auto [line, cause] = GENERATE(table<std::string, std::string>(
      {{"", "job_failed"},
       {"npm error notarget No matching version found for a@9", "job_failed"},
       {"Segmentation fault: 11", "unknown_error"},
       {"open /dev/accel0: status 507033", "unknown_error"},
       {"9 passed, 0 failed\ngave up after 3 failed attempts", "unknown_error"},
       {"E0101 a.cc:12] it broke", "unknown_error"},
       {"BUILD FAILED in 7m 41s", "unknown_error"},
       {"  File \"/lib/site-packages/a.py\", line 3, in f\nValueError: 3", "unknown_error"},
       {"FAILED a.py::test_sum - RuntimeError: the NPU is gone\n1 failed in 2s", "unknown_error"}}));
  CAPTURE(line);
  const Verdict verdict = verdict_of("Test", {{exit_1}}, line + "\n##[error]" + exit_1);
  CHECK(verdict.cause == cause);
  CHECK_FALSE(verdict.is_sure);
  CHECK(verdict.evidence.clues.log.own_error == 0);
}

TEST_CASE("an error is the same whatever its times, durations and addresses") {
  const auto hash = [](const char* text) { return hash_of_error(Line(text)); };
  CHECK(hash("12:00:01 --- FAIL: TestSum (0.31s) at 0x7f10 in 3 ms") ==
        hash("13:10:59 --- FAIL: TestSum (2.10s) at 0x55aa in 41 ms"));
  CHECK(hash("AssertionError: 3 != 4") != hash("AssertionError: 3 != 5"));
  CHECK(hash("a.c:3:1: error: no") != hash("b.c:3:1: error: no"));
}

TEST_CASE("a silent curl is known by its exit code") {
  const std::string exit_35 = "Process completed with exit code 35.";
  const auto cause_after = [&](const std::string& script) {
    return verdict_of("Test", {{exit_35}}, "##[group]Run " + script + "\n##[endgroup]\n##[error]" + exit_35).cause;
  };
  CHECK(cause_after("curl -sf $URL") == "network_failed");
  CHECK(cause_after("make") == "unknown_error");
}

TEST_CASE("time that runs out in the runner's own steps is the fleet's fault, but a cancellation there is nobody's") {
  const Annotation too_long{"The job has exceeded the maximum execution time of 6h0m0s"};
  CHECK(verdict_of("Set up runner", {too_long}, "", "cancelled").cause == "hook_failed");
  CHECK(verdict_of("Set up job", {too_long}, "", "cancelled").cause == "setup_failed");
  CHECK(verdict_of("Set up runner", {{"The run was canceled by someone."}}, "", "cancelled").cause == "cancelled");
}

TEST_CASE("an action's tag that doesn't exist is the change's") {
  const std::string url = "'https://api.github.com/repos/acme/a/tarball/v9'";
  const Annotation missing{
      "Failed to download action " + url + ". Error: Response status code does not indicate success: 404 (Not Found).",
      false};
  CHECK(verdict_of("Set up job", {missing}).cause == "workflow_error");
  CHECK(verdict_of("Set up job", {missing, {"Failed to download archive " + url + " after 3 attempts."}}).cause ==
        "workflow_error");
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

TEST_CASE("a step's end is found without an error line, amid a background step, and in a composite action") {
  const auto [lines, last] = GENERATE(table<std::string, std::string>(
      {{"00:05 ##[group]Run b|00:05 ##[endgroup]|00:59 this|01:00 ##[group]Run c|01:00 ##[endgroup]|01:00 next",
        "this"},
       {"00:59 this|01:00 ##[group]Run c|01:00 ##[endgroup]|01:01 ##[error]next|01:30 more", "this"},
       {"00:59 a|01:00 ##[error]" + exit_1 + "|01:00 background|04:00 background", "##[error]" + exit_1},
       {"00:06 ##[start-action id=a]|00:07 ##[error]may fail|00:07 ##[end-action "
        "id=a;outcome=failure;conclusion=success]|"
        "00:08 ##[start-action id=b]|00:09 this|00:09 ##[end-action id=b;outcome=failure;conclusion=failure]|"
        "00:10 ##[start-action id=c]|01:00 ##[error]always|01:00 ##[end-action "
        "id=c;outcome=failure;conclusion=failure]",
        "this"}}));
  std::string log;
  for (const std::string& line : split(lines, '|'))
    log += fmt::format("2026-03-02T09:{:.5}.1Z{}\n", line, line.substr(5));
  CAPTURE(log);
  const LogEnd end =
      end_of_step(log, {"b", *parse_iso_time("2026-03-02T09:00:05Z"), *parse_iso_time("2026-03-02T09:01:00Z")});
  REQUIRE(end.is_reached);
  CHECK(end.lines.back() == last);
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

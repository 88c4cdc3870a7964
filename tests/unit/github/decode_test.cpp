#include "github/api/decode.h"

#include <fmt/format.h>

#include "support/catch.h"

namespace runnerwatch::github {
namespace {

template <typename Report>
Report first(const Page& page) {
  return std::get<std::vector<Report>>(page.items).at(0);
}

fleet::JobReport job_with(const std::string& fields) {
  return first<fleet::JobReport>(decode_job(fmt::format(
      R"({{"id": 140000000001, "name": "build", "created_at": "2026-01-01T10:00:00Z", "new_field": [], {}}})",
      fields)));
}

std::string complaint(Page (*decode)(std::string_view), const std::string& body) {
  try {
    decode(body);
    return "";
  } catch (const DecodeError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("a runner needs only the fields that GitHub always sends") {
  const auto runner = first<fleet::RunnerReport>(decode_runner(
      R"({"id": 7, "name": "a", "status": "offline", "busy": true, "version": null,
          "labels": [{"id": 0, "name": "X64"}, {"id": 0, "name": "GPU"}]})"));
  CHECK(runner.labels.joined() == "gpu,x64");
  CHECK_FALSE(runner.online);
  CHECK(runner.busy);
  CHECK_FALSE(runner.version);
}

TEST_CASE("a queued job has not started, however its runner is written") {
  const std::string runner =
      GENERATE(R"("runner_name": null)", R"("runner_name": "", "runner_id": 0)", R"("labels": [])");
  const auto job = job_with(R"("status": "queued", "started_at": "2026-01-01T10:00:00Z", )" + runner);
  CHECK(job.id == 140'000'000'001);
  CHECK(job.status == fleet::JobStatus::queued);
  CHECK_FALSE(job.started);
}

TEST_CASE("the first step tells the start where started_at never moved") {
  const auto job = job_with(R"("status": "in_progress", "runner_name": "a", "started_at": "2026-01-01T10:00:00Z",
      "steps": [{"status": "completed", "conclusion": "success", "started_at": "2026-01-01T10:07:00Z"},
                {"status": "in_progress", "started_at": "2026-01-01T10:09:00Z"}, {"status": "queued", "started_at": null}])");
  CHECK(*job.started - job.created == 7min);
  CHECK(*job.last_step - job.created == 9min);
}

TEST_CASE("a log's version is the runner's own line, after any preamble") {
  const std::string time = "2026-01-01T10:00:00.0000000Z ";
  const std::string preamble = "\xEF\xBB\xBF" + time + "Expanded: ('Current runner version: '9.9.9'' == '')\r\n";
  const std::string own = time + "Current runner version: '2.317.10'\r\n";
  const auto versions = [](const std::string& log) {
    return std::get<std::vector<fleet::Version>>(decode_log(log).items);
  };
  const std::vector<fleet::Version> expected{{2, 317, 10}};
  CHECK(versions("\xEF\xBB\xBF" + own) == expected);
  CHECK(versions(preamble + own + time + "Current runner version: '8.8.8'\n") == expected);
  CHECK(versions(preamble).empty());
  CHECK(versions(own.substr(0, own.size() - 4)).empty());
}

TEST_CASE("the latest version is read from a download or a release") {
  CHECK(first<fleet::Version>(decode_downloads(R"([{"filename": "actions-runner-win-arm64-2.319.1.zip"}])")).text() ==
        "2.319.1");
  CHECK(first<fleet::Version>(decode_release(R"({"tag_name": "v2.320.0"})")).text() == "2.320.0");
  CHECK(complaint(decode_downloads, "[]") == "it names no runner version");
}

TEST_CASE("a bad reply is refused with its cause") {
  CHECK_CONTAINS(complaint(decode_runners, "<html>"), "not JSON");
  CHECK_CONTAINS(complaint(decode_runners, std::string(100'000, '[')), "more than 32 deep");
  CHECK_CONTAINS(complaint(decode_runners, "{\"runners\": [{\"name\": \"\xff\"}]}"), "not JSON");
  CHECK(complaint(decode_runners, "{}") == R"("runners" is missing)");
  CHECK(complaint(decode_runners, R"({"runners": [{"id": "7"}]})") == R"("id" is of type string, not int64)");
  CHECK(complaint(decode_run, R"({"id": 1, "created_at": "today"})") == R"("created_at" is not a time)");
  CHECK(complaint(decode_repos, "{}") == "\"repositories\" is missing");
}

}  // namespace runnerwatch::github

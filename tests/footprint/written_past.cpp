#include "footprint/written_past.h"

#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>

#include "store/past.h"
#include "store/schema.h"

namespace runnerwatch::footprint {
namespace {

fleet::ScopedName pool_number(std::uint64_t number) {
  return {"acme", number < 5 ? fmt::format("linux,rack-{},self-hosted,x64", number)
                             : fmt::format("linux-cpu{}", 2 << number % 5)};
}

fleet::JobRecord made_up_job(fleet::Id id, Time ended, const scale::Size& size, std::mt19937_64& random) {
  const std::uint64_t machine = random() % (size.static_runners * 2 / 3 + size.ephemeral_runners);
  const bool is_static = std::cmp_less(machine, size.static_runners * 2 / 3);
  const std::uint64_t metal = random() % size.static_runners;
  const fleet::ScopedName pool = pool_number(is_static ? metal % 5 : 5 + machine % 5);
  const std::string repo = fmt::format("acme/repo-{}", id / 10 % size.busy_repos);
  const bool fails = random() % 100 < 4;
  return {id,
          pool,
          pool.name,
          repo,
          ended - 20min - random() % 300 * 1s,
          ended - 20min,
          ended,
          fails ? "failure" : "success",
          fails ? std::optional(random() % 10 == 0 ? "lost_communication" : "job_failed") : std::nullopt,
          is_static ? fmt::format("metal-{}", metal) : fmt::format("{}-k8x2w-runner-{:07x}", pool.name, id),
          fmt::format("build ({})", id % 10),
          fmt::format("Workflow {}", id / 10 % 3),
          id / 10,
          1,
          fmt::format("{:040x}", id / 10),
          fmt::format("https://github.com/{}/actions/runs/{}/job/{}", repo, id / 10, id),
          is_static};
}

alert::Incident made_up_incident(Time ended, std::uint64_t number) {
  const fleet::ScopedName pool = pool_number(number % 5);
  alert::Incident incident{
      .id = fmt::format("{:012x}", number),
      .finding = {{.key = {"heartbeat_lost", pool.scope, pool.name}, .pool = pool.name, .since = ended - 10min},
                  "",
                  "100 runners have stopped answering in " + pool.name},
      .clear_since = ended,
      .ending = alert::WordedEnding{},
      .resolved_at = ended,
      .story = fmt::format("{:012x}", number)};
  for (int n = 0; n < 100; ++n) {
    incident.finding.add(detect::RunnerRef{fmt::format("metal-{}", n)});
    incident.finding.evidence.push_back(fmt::format("metal-{} has been offline since {}.", n, readable_time(ended)));
  }
  return incident;
}

}  // namespace

void write_past(const std::filesystem::path& file, const scale::Size& size, Time until, Duration length) {
  SQLite::Database database(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
  database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000");
  store::migrate(database);
  SQLite::Transaction transaction(database);
  std::mt19937_64 random(size.repos);
  const int jobs_an_hour = 3 * (size.static_runners * 2 / 3 + size.ephemeral_runners);
  fleet::Id id = 0;
  std::uint64_t incidents = 0;
  for (Time hour = std::chrono::floor<std::chrono::hours>(until - length); hour + 1h <= until; hour += 1h) {
    core::History history;
    for (int n = 0; n < jobs_an_hour; ++n)
      history.jobs.push_back(made_up_job(++id, hour + Duration(1h) * n / jobs_an_hour, size, random));
    for (Time at = hour; at < hour + 1h; at += core::History::period) {
      for (int pool = 0; pool < 10; ++pool)
        history.usage[{at, pool_number(pool)}] = {{5min, 500min, 4500min, {}}, 30, 1min};
      if (at.time_since_epoch() % 15min == 0s) history.add(made_up_incident(at, ++incidents));
    }
    history.watched.push_back({"acme", hour, hour + 1h});
    store::append_history(database, history, {});
  }
  transaction.commit();
}

}  // namespace runnerwatch::footprint

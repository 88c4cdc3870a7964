#include "store/tables.h"

#include "base/collections.h"
#include "store/codec.h"

namespace runnerwatch::store {
namespace {

using NamePair = std::pair<std::string, std::string>;
using PageKey = std::pair<github::Read, std::uint16_t>;
using Numbered = std::pair<std::string, std::int64_t>;

// In one table at a time, so that the loop doesn't stall. A run's row holds its jobs, and a page's its entries.
constexpr std::size_t rows_in_a_part = 500;
constexpr std::size_t rows_for_a_run = 10;

template <typename Value>
Mirror::Fingerprint fingerprint_of(const Value& value) {
  Mirror::Fingerprint fingerprint = 0;
  add_to_fingerprint(fingerprint, value);
  return fingerprint;
}

Mirror::Fingerprint fingerprint_of(const notify::Backlog::Entry& entry) {
  return fingerprint_of(std::pair(entry.edition, entry.attempted));
}

}  // namespace

template <typename Key, typename Value, typename Place>
void Tables::read_rows(const char* table, Place place) {
  Mirror& mirror = mirrors_.try_emplace(table, table).first->second;
  const auto read_row = [&](const boost::json::value& stored_key, const boost::json::value& body) {
    const auto key = decoded<Key>(stored_key);
    auto value = decoded<Value>(body);
    return std::pair(fingerprint_of(key), fingerprint_of(place(key) = std::move(value)));
  };
  std::ranges::move(mirror.read(*database_, read_row), std::back_inserter(bad_rows_));
}

template <typename Map>
void Tables::read_map(const char* table, Map& map) {
  read_rows<typename Map::key_type, typename Map::mapped_type>(table,
                                                               [&](const auto& key) -> auto& { return map[key]; });
}

template <typename EachRow>
void Tables::write_rows(const char* table, EachRow each_row) {
  Mirror& mirror = mirrors_.try_emplace(table, table).first->second;
  mirror.begin(*database_, pass_);
  each_row([&](const auto& key, const auto& value) {
    const Mirror::Fingerprint of_key = fingerprint_of(key);
    if (!mirror.has_room_for(of_key)) return;
    const Mirror::Fingerprint of_body = fingerprint_of(value);
    if (!mirror.holds(of_key, of_body)) mirror.write(*database_, {of_key, of_body}, encode(key), encode(value));
  });
  mirror.end(*database_);
}

template <typename Map>
void Tables::write_map(const char* table, const Map& map) {
  write_rows(table, [&](const auto& row) {
    for (const auto& [key, value] : map) row(key, value);
  });
}

core::State Tables::read(SQLite::Database& database) {
  database_ = &database;
  core::State state;
  auto& audiences = state.audiences;
  read_map("incidents", state.book.incidents);
  read_map("silences", state.book.silences);
  read_rows<std::string, notify::Backlog>("receivers",
                                          [&](const std::string& key) -> auto& { return audiences[key].backlog; });
  read_rows<NamePair, alert::LastMessage>(
      "told", [&](const NamePair& key) -> auto& { return audiences[key.first].told[key.second]; });
  read_rows<Numbered, notify::Backlog::Entry>(
      "outbox", [&](const Numbered& key) -> auto& { return audiences[key.first].backlog.queue[key.second]; });
  read_rows<NamePair, notify::Notes>(
      "receiver_notes", [&](const NamePair& key) -> auto& { return audiences[key.first].backlog.notes[key.second]; });

  std::set<std::string> open;
  for (const auto& [_, incident] : state.book.incidents) open.insert(incident.id);
  // An incident whose row was lost would never end for its receivers.
  for (auto& [_, audience] : audiences)
    std::erase_if(audience.told, [&](const auto& told) { return !told.second.thread && !open.contains(told.first); });

  fleet::Fleet& fleet = state.fleet;
  read_rows<PageKey, github::Cache::Entry>("pages", [&](const PageKey& key) -> auto& {
    auto& pages = state.reading.caches[key.first].pages;
    pages.resize(std::max<std::size_t>(pages.size(), key.second + 1));
    return pages[key.second];
  });
  read_map("budgets", state.reading.budgets);
  read_map("orgs", fleet.orgs);
  read_map("runner_lists", fleet.lists);
  read_rows<NamePair, fleet::Runner>(
      "runners", [&](const NamePair& key) -> auto& { return fleet.lists[key.first].runners[key.second]; });
  read_map("pools", fleet.pools);
  read_map("scale_sets", fleet.scale_sets);
  read_map("queues", fleet.queues);
  read_map("repos", fleet.repos);
  read_map("runs", fleet.runs);
  read_map("host_evidence", fleet.host_evidence);
  read_map("job_kinds", fleet.job_kinds);
  read_map("usual_waits", fleet.baselines.waits);
  read_map("usual_loads", fleet.baselines.loads);
  read_map("usual_demand", fleet.baselines.demand);
  read_map("usual_kinds", fleet.baselines.kinds);
  read_map("usual_runners", fleet.baselines.runners);
  read_rows<int, fleet::Versions>("versions", [&](int) -> auto& { return fleet.versions; });
  return state;
}

void Tables::write(SQLite::Database& database, core::Monitor& monitor, Part part) {
  database_ = &database;
  pass_ = {};
  write_rows("budgets", [&](const auto& row) { monitor.poller().each_budget(row); });
  if (part != Part::runners && part != Part::runs) write_alerts(monitor);
  if (part == Part::alerts) return;
  if (part != Part::runs) write_pools(monitor.fleet());
  if (part != Part::all) pass_.most_writes = rows_in_a_part;
  if (part == Part::news) return write_evidence(monitor);
  if (part != Part::runs) write_runners(monitor.fleet());
  if (part != Part::runners) write_runs(monitor);
}

void Tables::write_alerts(const core::Monitor& monitor) {
  const auto write_of_each_receiver = [&](const char* table, auto part) {
    write_rows(table, [&](const auto& row) {
      for (const auto& [receiver, audience] : monitor.audiences().all()) {
        for (const auto& [key, value] : part(audience)) row(std::pair(receiver, key), value);
      }
    });
  };
  using Audience = core::Audiences::Audience;
  write_map("incidents", monitor.book().memory().incidents);
  write_map("silences", monitor.book().memory().silences);
  write_of_each_receiver("told", [](const Audience& each) -> auto& { return each.announcer->memory(); });
  write_of_each_receiver("outbox", [](const Audience& each) -> auto& { return each.outbox->backlog().queue; });
  write_of_each_receiver("receiver_notes", [](const Audience& each) -> auto& { return each.outbox->backlog().notes; });
  write_rows("receivers", [&](const auto& row) {
    for (const auto& [receiver, audience] : monitor.audiences().all()) row(receiver, audience.outbox->backlog());
  });
}

void Tables::write_runs(const core::Monitor& monitor) {
  write_map("repos", monitor.fleet().repos);
  if (pass_.most_writes) *pass_.most_writes /= rows_for_a_run;
  write_rows("pages", [&](const auto& row) {
    monitor.poller().each_cache([&](const github::Read& read, const github::Cache& cache) {
      for (std::size_t n = 0; n < cache.pages.size(); ++n) {
        if (cache.pages[n].is_worth_storing()) row(PageKey(read, n), cache.pages[n]);
      }
    });
  });
  write_map("runs", monitor.fleet().runs);
}

void Tables::write_runners(const fleet::Fleet& fleet) {
  write_rows("runners", [&](const auto& row) {
    for (const auto& [owner, list] : fleet.lists) {
      for (const auto& [name, runner] : list.runners) row(NamePair(owner, name), runner);
    }
  });
  write_map("job_kinds", fleet.job_kinds);
  write_map("usual_kinds", fleet.baselines.kinds);
  write_map("usual_runners", fleet.baselines.runners);
  // These rows are as long as a run's.
  if (pass_.most_writes) *pass_.most_writes /= rows_for_a_run;
  write_map("usual_waits", fleet.baselines.waits);
  write_map("usual_loads", fleet.baselines.loads);
  write_map("usual_demand", fleet.baselines.demand);
}

void Tables::write_pools(const fleet::Fleet& fleet) {
  write_map("orgs", fleet.orgs);
  write_map("runner_lists", fleet.lists);
  write_map("pools", fleet.pools);
  write_map("scale_sets", fleet.scale_sets);
  write_map("host_evidence", fleet.host_evidence);
  write_map("queues", fleet.queues);
  write_rows("versions", [&](const auto& row) { row(0, fleet.versions); });
}

void Tables::write_evidence(core::Monitor& monitor) {
  std::vector<const alert::Incident*> incidents = monitor.incidents();
  for (const alert::Incident& ended : monitor.history().incidents) incidents.push_back(&ended);
  std::ranges::stable_sort(incidents, std::greater{}, &alert::Incident::opened_at);
  const fleet::Fleet& fleet = monitor.fleet();
  pass_.over_all_rows = false;
  write_rows("runners", [&](const auto& row) {
    for (const alert::Incident* incident : incidents) {
      for (const detect::RunnerRef& named : incident->finding.runners) {
        const fleet::RunnerList* list = find_in(fleet.lists, named.list);
        if (const auto* runner = list ? find_in(list->runners, named.name) : nullptr)
          row(NamePair(named.list, named.name), *runner);
      }
    }
  });
  *pass_.most_writes /= rows_for_a_run;
  write_rows("runs", [&](const auto& row) {
    for (const alert::Incident* incident : incidents) {
      for (const detect::JobRef& named : incident->finding.jobs) {
        if (const fleet::Run* run = find_in(fleet.runs, named.run)) row(named.run, *run);
      }
    }
  });
}

}  // namespace runnerwatch::store

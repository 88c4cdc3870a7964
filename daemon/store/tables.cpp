#include "store/tables.h"

#include "store/codec.h"

namespace runnerwatch::store {
namespace {

using NamePair = std::pair<std::string, std::string>;
using Numbered = std::pair<std::string, std::int64_t>;

template <typename Key, typename Value>
Mirror::Fingerprints fingerprint_of(const Key& key, const Value& value) {
  Mirror::Fingerprints fingerprints;
  add_to_fingerprint(fingerprints.key, key);
  add_to_fingerprint(fingerprints.row = fingerprints.key, value);
  return fingerprints;
}

}  // namespace

template <typename Key, typename Value, typename Place>
void Tables::read_rows(const char* table, Place place) {
  Mirror& mirror = mirrors_.try_emplace(table, table).first->second;
  const auto read_row = [&](const boost::json::value& stored_key, const boost::json::value& body) {
    const auto key = decoded<Key>(stored_key);
    auto value = decoded<Value>(body);
    return fingerprint_of(key, place(key) = std::move(value));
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
  mirror.begin(*database_, most_writes_);
  each_row([&](const auto& key, const auto& value) {
    const Mirror::Fingerprints fingerprint = fingerprint_of(key, value);
    if (!mirror.keep(fingerprint)) mirror.insert(*database_, fingerprint, encode(key), encode(value));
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
    std::erase_if(audience.told, [&](const auto& told) { return !open.contains(told.first); });

  fleet::Fleet& fleet = state.fleet;
  read_map("pages", state.reading.first_pages_of_runs);
  read_map("pages_of_repos", state.reading.pages_of_repos);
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
  read_map("job_kinds", fleet.job_kinds);
  read_rows<int, fleet::Versions>("versions", [&](int) -> auto& { return fleet.versions; });
  return state;
}

void Tables::write_all(SQLite::Database& database, const core::Monitor& monitor) {
  database_ = &database;
  most_writes_.reset();
  write_map("budgets", monitor.poller().budgets());
  write_alerts(monitor);
  write_runners(monitor.fleet());
  write_runs(monitor);
}

void Tables::write_part(SQLite::Database& database, const core::Monitor& monitor, Part part) {
  database_ = &database;
  // After a start nearly every row changes.
  most_writes_.reset();
  write_map("budgets", monitor.poller().budgets());
  if (part != Part::alerts) most_writes_ = std::max<std::size_t>(monitor.fleet().runs.size() / 2, 200);
  switch (part) {
    case Part::alerts: return write_alerts(monitor);
    case Part::runs: return write_runs(monitor);
    case Part::runners: return write_runners(monitor.fleet());
  }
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
  write_of_each_receiver("told", [](const Audience& each) -> auto& { return each.announcer.memory(); });
  write_of_each_receiver("outbox", [](const Audience& each) -> auto& { return each.outbox->backlog().queue; });
  write_of_each_receiver("receiver_notes", [](const Audience& each) -> auto& { return each.outbox->backlog().notes; });
  write_rows("receivers", [&](const auto& row) {
    for (const auto& [receiver, audience] : monitor.audiences().all()) row(receiver, audience.outbox->backlog());
  });
}

void Tables::write_runs(const core::Monitor& monitor) {
  write_rows("pages", [&](const auto& row) { monitor.poller().each_first_page_of_runs(row); });
  write_map("pages_of_repos", monitor.poller().pages_of_repos());
  write_map("repos", monitor.fleet().repos);
  if (most_writes_) *most_writes_ /= 10;  // A run's row holds its jobs.
  write_map("runs", monitor.fleet().runs);
}

void Tables::write_runners(const fleet::Fleet& fleet) {
  write_map("orgs", fleet.orgs);
  write_map("runner_lists", fleet.lists);
  write_rows("runners", [&](const auto& row) {
    for (const auto& [owner, list] : fleet.lists) {
      for (const auto& [name, runner] : list.runners) row(NamePair(owner, name), runner);
    }
  });
  write_map("pools", fleet.pools);
  write_map("scale_sets", fleet.scale_sets);
  write_map("queues", fleet.queues);
  write_map("job_kinds", fleet.job_kinds);
  write_rows("versions", [&](const auto& row) { row(0, fleet.versions); });
}

}  // namespace runnerwatch::store

#include "store/tables.h"

#include "store/codec.h"

namespace runnerwatch::store {
namespace {

using NamePair = std::pair<std::string, std::string>;
using PageKey = std::pair<github::Read, std::uint16_t>;
using Numbered = std::pair<std::string, std::int64_t>;

// For each table at a time, so that the loop doesn't stall. A run's row holds its jobs, and a page's its entries.
constexpr std::size_t most_short_rows = 500;
constexpr std::size_t most_long_rows = 50;
constexpr std::size_t parts = 3;
// Once it has compared so many rows and jobs with what is stored, the next part waits for another turn of the loop.
constexpr std::size_t most_compared = 1500;

// Inlined though the folder is built for size, since each save takes that of every row.
template <typename Value>
[[gnu::flatten]] Mirror::Fingerprint fingerprint_of(const Value& value) {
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
    ++compared_;
    if constexpr (requires { value.jobs.size(); }) compared_ += value.jobs.size();
    const Mirror::Fingerprint of_body = fingerprint_of(value);
    if (!mirror.holds(of_key, of_body)) mirror.write(*database_, {of_key, of_body}, encode(key), encode(value));
  });
  is_whole_ = mirror.end(*database_) && is_whole_;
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
  auto& destinations = state.destinations;
  read_map("incidents", state.book.incidents);
  read_map("silences", state.book.silences);
  read_rows<std::string, notify::Backlog>("receivers",
                                          [&](const std::string& key) -> auto& { return destinations[key].backlog; });
  read_rows<NamePair, alert::LastMessage>(
      "told", [&](const NamePair& key) -> auto& { return destinations[key.first].told[key.second]; });
  read_rows<Numbered, notify::Backlog::Entry>(
      "outbox", [&](const Numbered& key) -> auto& { return destinations[key.first].backlog.queue[key.second]; });
  read_rows<NamePair, notify::Notes>("receiver_notes", [&](const NamePair& key) -> auto& {
    return destinations[key.first].backlog.notes[key.second];
  });

  std::set<std::string> open;
  for (const auto& [_, incident] : state.book.incidents) open.insert(incident.id);
  // An incident whose row was lost would never end for its receivers.
  for (auto& [_, destination] : destinations)
    std::erase_if(destination.told,
                  [&](const auto& told) { return !told.second.thread && !open.contains(told.first); });

  fleet::Fleet& fleet = state.fleet;
  read_rows<PageKey, github::Cache::Entry>("pages", [&](const PageKey& key) -> auto& {
    auto& pages = state.reading.caches[key.first].pages;
    pages.resize(std::max<std::size_t>(pages.size(), key.second + 1));
    return pages[key.second];
  });
  read_map("budgets", state.reading.budgets);
  read_map("actions", state.actions.ledger.actions);
  read_map("lost_runs", state.actions.lost_runs);
  std::erase_if(state.actions.lost_runs, [](const auto& entry) { return entry.second.jobs.empty(); });
  read_map("pulls", state.actions.pulls);
  read_map("removals", state.actions.removals);
  read_map("drains", fleet.drains);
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
  read_map("usual_waits", fleet.baselines.waits);
  read_map("usual_loads", fleet.baselines.loads);
  read_map("usual_demand", fleet.baselines.demand);
  read_map("usual_kinds", fleet.baselines.kinds);
  read_map("usual_runners", fleet.baselines.runners);
  read_rows<int, fleet::Versions>("versions", [&](int) -> auto& { return fleet.versions; });
  return state;
}

void Tables::write_alerts(SQLite::Database& database, const core::Monitor& monitor) {
  database_ = &database;
  pass_ = {};
  write_rows("budgets", [&](const auto& row) { monitor.poller().each_budget(row); });
  const auto write_of_each_receiver = [&](const char* table, auto part) {
    write_rows(table, [&](const auto& row) {
      for (const auto& [receiver, destination] : monitor.dispatcher().all()) {
        for (const auto& [key, value] : part(destination)) row(std::pair(receiver, key), value);
      }
    });
  };
  using Destination = core::Dispatcher::Destination;
  write_map("incidents", monitor.book().memory().incidents);
  write_map("silences", monitor.book().memory().silences);
  const actions::Memory& actions = monitor.actor().memory();
  write_map("actions", actions.ledger.actions);
  write_map("lost_runs", actions.lost_runs);
  write_map("pulls", actions.pulls);
  write_map("removals", actions.removals);
  write_map("drains", monitor.fleet().drains);
  write_of_each_receiver("told", [](const Destination& each) -> auto& { return each.announcer->memory(); });
  write_of_each_receiver("outbox", [](const Destination& each) -> auto& { return each.outbox->backlog().queue; });
  write_of_each_receiver("receiver_notes",
                         [](const Destination& each) -> auto& { return each.outbox->backlog().notes; });
  write_rows("receivers", [&](const auto& row) {
    for (const auto& [receiver, destination] : monitor.dispatcher().all()) row(receiver, destination.outbox->backlog());
  });
}

void Tables::write_evidence(core::Monitor& monitor) {
  std::vector<const alert::Incident*> incidents = monitor.incidents();
  for (const alert::Incident& ended : monitor.history().incidents) incidents.push_back(&ended);
  std::ranges::stable_sort(incidents, std::greater{}, &alert::Incident::opened_at);
  const fleet::Fleet& fleet = monitor.fleet();
  pass_ = {most_short_rows, false};
  write_rows("runners", [&](const auto& row) {
    for (const alert::Incident* incident : incidents) {
      for (const detect::RunnerRef& named : incident->finding.runners) {
        const fleet::RunnerList* list = find_in(fleet.lists, named.list);
        if (const auto* runner = list ? find_in(list->runners, named.name) : nullptr)
          row(NamePair(named.list, named.name), *runner);
      }
    }
  });
  pass_.most_writes = most_long_rows;
  write_rows("runs", [&](const auto& row) {
    for (const alert::Incident* incident : incidents) {
      for (const detect::JobRef& named : incident->finding.jobs) {
        if (const fleet::Run* run = find_in(fleet.runs, named.run)) row(named.run, *run);
      }
    }
  });
}

bool Tables::write_fleet(const core::Monitor& monitor, bool has_a_budget) {
  const fleet::Fleet& fleet = monitor.fleet();
  pass_ = {};
  write_map("orgs", fleet.orgs);
  write_map("runner_lists", fleet.lists);
  write_map("pools", fleet.pools);
  write_map("scale_sets", fleet.scale_sets);
  write_map("host_evidence", fleet.host_evidence);
  write_map("queues", fleet.queues);
  write_rows("versions", [&](const auto& row) { row(0, fleet.versions); });
  compared_ = 0;
  for (std::size_t written = 0; written < parts; ++written) {
    if ((has_a_budget && compared_ >= most_compared) || !write_part(next_part_++ % parts, monitor, has_a_budget))
      return false;
  }
  return true;
}

// Returns whether nothing was left out.
bool Tables::write_part(std::size_t part, const core::Monitor& monitor, bool has_a_budget) {
  const fleet::Fleet& fleet = monitor.fleet();
  const auto allow = [&](std::size_t rows) { pass_ = {has_a_budget ? std::optional(rows) : std::nullopt}; };
  is_whole_ = true;
  allow(most_short_rows);
  if (part == 0) {
    write_rows("runners", [&](const auto& row) {
      for (const auto& [owner, list] : fleet.lists) {
        for (const auto& [name, runner] : list.runners) row(NamePair(owner, name), runner);
      }
    });
  } else if (part == 1) {
    write_map("repos", fleet.repos);
    allow(most_long_rows);
    write_map("runs", fleet.runs);
    write_rows("pages", [&](const auto& row) {
      monitor.poller().each_cache([&](const github::Read& read, const github::Cache& cache) {
        for (std::size_t n = 0; n < cache.pages.size(); ++n) {
          if (cache.pages[n].is_worth_storing()) row(PageKey(read, n), cache.pages[n]);
        }
      });
    });
  } else {
    write_map("usual_kinds", fleet.baselines.kinds);
    write_map("usual_runners", fleet.baselines.runners);
    allow(most_long_rows);
    write_map("usual_waits", fleet.baselines.waits);
    write_map("usual_loads", fleet.baselines.loads);
    write_map("usual_demand", fleet.baselines.demand);
  }
  return is_whole_;
}

}  // namespace runnerwatch::store

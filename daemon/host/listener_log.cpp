#include "host/listener_log.h"

#include <ctime>

#include "base/collections.h"
#include "base/text.h"
#include "host/installation.h"

namespace runnerwatch::host {
namespace {

// "[2026-12-27 12:46:17Z INFO Terminal] text"
struct Entry {
  Time at;
  std::string_view level;
  std::string_view source;
  std::string_view text;

  bool is(std::string_view of_level, std::string_view of_source, std::string_view start) const {
    return level == of_level && source == of_source && text.starts_with(start);
  }
  bool is_the_pollers() const { return source == "MessageListener" || source == "BrokerMessageListener"; }
};

constexpr std::size_t length_of_a_stamp = std::string_view("2026-12-27 12:46:17Z").size();

std::optional<Entry> entry_in(std::string_view line) {
  constexpr std::size_t level_at = length_of_a_stamp + 2;
  constexpr std::size_t source_at = level_at + 5;
  const std::size_t end = line.substr(0, 100).find("] ");
  if (!line.starts_with('[') || end == std::string_view::npos || end <= source_at) return std::nullopt;
  const auto at = parse_time_with_zone(std::string(line.substr(1, length_of_a_stamp)));
  if (!at) return std::nullopt;
  return Entry{*at, trim(line.substr(level_at, 4)), trim(line.substr(source_at, end - source_at)),
               trim(line.substr(end + 2))};
}

template <typename Visit>
void each_entry(std::string_view text, Visit visit) {
  for (const std::string& line : split(text, '\n')) {
    if (const auto entry = entry_in(line)) visit(*entry);
  }
}

// What the runner printed, without the time that it puts before some lines. A job's name never comes first.
std::string_view printed(const Entry& entry, std::string_view channel) {
  if (entry.source != "Terminal" || !entry.text.starts_with(channel)) return "";
  std::string_view text = entry.text.substr(channel.size());
  if (text.size() > length_of_a_stamp + 2 && text.substr(length_of_a_stamp - 1).starts_with("Z: "))
    text.remove_prefix(length_of_a_stamp + 2);
  return text;
}

// The text of an error in talking to GitHub. Others can quote a job.
std::string_view complaint_in(const Entry& entry) {
  if (entry.source == "Terminal") return printed(entry, "WRITE ERROR: ");
  // All that a legacy listener logs while it tries to connect again.
  if (entry.level == "WARN" && entry.source == "GitHubActionsService" && contains(entry.text, " timed out"))
    return "timed out";
  constexpr std::array<std::string_view, 4> sources{"Listener", "Runner", "BrokerServer", "RunnerServer"};
  return entry.level == "ERR" && (entry.is_the_pollers() || holds(sources, entry.source)) ? entry.text : "";
}

std::optional<HostCause> cause_named_in(std::string_view complaint) {
  constexpr auto wordings = std::to_array<std::pair<std::string_view, HostCause>>({
      {"Current server time is", HostCause::clock_skew},
      {"clock may be out of sync", HostCause::clock_skew},
      {"is deprecated and cannot receive messages", HostCause::version_refused},
      {"A session for this runner already exists", HostCause::session_conflict},
      {"SessionConflictException", HostCause::session_conflict},
      {"registration has been deleted from the server", HostCause::registration_deleted},
      {"RunnerNotFoundException", HostCause::registration_deleted},
      {"The runner no longer exists on the server", HostCause::registration_deleted},
  });
  for (const auto& [wording, cause] : wordings) {
    if (contains(complaint, wording)) return cause;
  }
  const bool is_unknown_to_github =
      contains(complaint, "VssOAuthTokenRequestException: Registration ") && contains(complaint, "was not found");
  return is_unknown_to_github ? std::optional(HostCause::registration_deleted) : std::nullopt;
}

std::string_view reason_in(std::string_view complaint) {
  constexpr auto reasons = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Connection refused", connection_refused},
      {"The SSL connection could not be established", "TLS fails"},
      {"timed out", requests_time_out},
      {"Service Unavailable", "the service answers that it is unavailable"},
      {"Resource temporarily unavailable", "the name can't be looked up"},
      {"Name or service not known", "the name can't be looked up"},
      {"Network is unreachable", "the network is unreachable"},
  });
  const auto* found = std::ranges::find_if(reasons, [&](const auto& each) { return contains(complaint, each.first); });
  return found == reasons.end() ? "" : found->second;
}

std::optional<Duration> clock_lead_in(const Entry& entry) {
  constexpr std::string_view marker = "Current server time is ";
  const std::size_t at = entry.text.find(marker);
  std::tm fields{};
  if (at == std::string_view::npos ||
      !strptime(std::string(entry.text.substr(at + marker.size(), 19)).c_str(), "%m/%d/%Y %H:%M:%S", &fields))
    return std::nullopt;
  return entry.at - Time(std::chrono::seconds(timegm(&fields)));
}

void note_complaint(ListenerLog& log, const Entry& entry, std::string_view complaint) {
  auto& fault = log.fault;
  // One failed attempt is logged several times over, and in vaguer or wrong words after the true ones.
  const bool is_same_attempt = fault && entry.at - fault->at <= 5s;
  const auto named = cause_named_in(complaint);
  const bool is_an_attempt = complaint.starts_with("Runner connect error") ||
                             complaint.starts_with("Catch exception during create session") ||
                             complaint.starts_with("Catch exception during get next message");
  if (named) {
    const bool belies_the_clock = is_same_attempt && fault->cause == HostCause::clock_skew;
    if (!belies_the_clock) fault = {*named, entry.at};
    if (const auto lead = clock_lead_in(entry)) fault->clock_lead = lead;
  } else if (is_an_attempt && !is_same_attempt) {
    fault = {.at = entry.at, .is_of_legacy_listener = entry.source == "MessageListener"};
  }
  // Polls are also cancelled when a job starts or ends.
  const std::string_view reason = reason_in(complaint);
  if (!fault || entry.at - fault->at > errors_recur_within || (!named && !is_an_attempt && reason.empty())) return;
  fault->at = entry.at;
  if (fault->cause == HostCause::cannot_connect && !reason.empty()) fault->reason = reason;
}

void note_progress(ListenerLog& log, const Entry& entry) {
  const std::string_view line = printed(entry, "WRITE LINE: ");
  const bool starts_a_job = line.starts_with("Running job: ");
  const bool ends_a_job = line.starts_with("Job ") && contains(line, " completed with result: ");
  const bool is_told = entry.level == "INFO" && entry.is_the_pollers();
  const bool is_offered_a_job = entry.level == "INFO" && (is_told || entry.source == "Runner") &&
                                entry.text.starts_with("Acknowledging runner request");
  if (is_offered_a_job) log.offered_a_job_at = entry.at;
  // Another runner had the job, or it was cancelled meanwhile.
  const bool skips_the_job = entry.is("INFO", "Runner", "Skipping message Job") ||
                             entry.is("ERR", "Runner", "Caught exception from acquiring job message");
  if (starts_a_job || ends_a_job || skips_the_job || line == "Listening for Jobs") log.offered_a_job_at = never;

  if (starts_a_job || is_offered_a_job || line == "Listening for Jobs" || line == "Runner reconnected." ||
      (is_told && (entry.text == "Session created." || entry.text.starts_with("No message retrieved")))) {
    log.fault.reset();
    log.is_starting = false;
  }
  if (line.starts_with("The runner no longer exists on the server"))
    log.fault = {HostCause::registration_deleted, entry.at};
}

void note_exit(ListenerLog& log, const Entry& entry) {
  constexpr std::string_view finished = "Runner execution has finished with return code ";
  if (entry.is("INFO", "HostContext", "Runner will be shutdown for ") ||
      entry.is("INFO", "Listener", "Runner execution been cancelled"))
    log.was_told_to_stop = true;
  if (entry.is("INFO", "Listener", finished)) {
    const std::string_view code = entry.text.substr(finished.size());
    log.has_exited = true;
    log.exited_to_update = code == "3" || code == "4";
  }
  if (printed(entry, "WRITE ERROR: ").starts_with("An error occur")) log.has_exited = true;
}

}  // namespace

bool is_of_another_command(std::string_view head) {
  bool has_started_up = false;
  bool listens = false;
  each_entry(head, [&](const Entry& entry) {
    has_started_up = has_started_up || entry.is("INFO", "CommandSettings", "Flag '") ||
                     entry.is("INFO", "CommandSettings", "Command '");
    listens = listens || entry.is("INFO", "CommandSettings", "Command 'run': 'True'") || entry.is_the_pollers();
  });
  return has_started_up && !listens;
}

bool shows_a_registration(std::string_view text) {
  bool is_saved = false;
  each_entry(text, [&](const Entry& entry) {
    is_saved = is_saved || entry.is("INFO", "ConfigurationStore", "Settings Saved.");
  });
  return is_saved;
}

ListenerLog read_listener_log(std::string_view text) {
  ListenerLog log;
  each_entry(text, [&](const Entry& entry) {
    // Two starts in a second share a file.
    if (entry.is("INFO", "CommandSettings", "Command 'run': 'True'"))
      log = {.version = log.version, .is_starting = true};
    if (entry.is("INFO", "Listener", "Version: ")) log.version = version_at_start_of(entry.text.substr(9));
    log.last_entry = entry.at;
    if (const std::string_view complaint = complaint_in(entry); !complaint.empty())
      note_complaint(log, entry, complaint);
    if (log.fault && entry.is_the_pollers() && entry.text.starts_with("Sleeping for ") &&
        entry.at - log.fault->at <= errors_recur_within)
      log.fault->at = entry.at;
    note_progress(log, entry);
    note_exit(log, entry);
  });
  return log;
}

}  // namespace runnerwatch::host

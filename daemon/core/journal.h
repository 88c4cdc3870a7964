#pragma once

#include "alert/incidents/incident_book.h"
#include "http/message.h"

namespace runnerwatch::core {

// Logs each change once: a source that fails or returns, a repository that is skipped, an incident.
class Journal {
 public:
  void note(const fleet::Overview& overview, const alert::IncidentBook::Changes& changes);

 private:
  struct Logged {
    std::optional<fleet::Trouble> trouble;
    Time last_failed_at;
    std::set<std::string> unread;
  };

  struct Late {
    Duration by{};
    Time last_at;
  };

  void note_source(const fleet::SourceView& source, Duration interval, Time now);
  void note_delay(const fleet::Delay& delay, const fleet::Overview& overview);
  void note_webhooks(const std::string& scope, const fleet::Webhooks& webhooks);
  void note_first_reading(const fleet::Overview& overview);

  std::map<std::pair<std::string, fleet::Source>, Logged> logged_;
  std::map<std::pair<std::string, std::string_view>, Late> late_;
  std::set<std::string> without_webhooks_;  // Scopes in which they have stopped.
  bool ready_ = false;
};

}  // namespace runnerwatch::core

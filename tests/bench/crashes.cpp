#include <fmt/format.h>

#include "base/text.h"
#include "crashes/acting_rounds.h"
#include "crashes/rounds.h"

int main(int argc, char** argv) try {
  using namespace runnerwatch;
  const auto rounds = parse_number<int>(argc > 1 ? argv[1] : "200");
  const auto seed = parse_number<std::uint64_t>(argc > 2 ? argv[2] : "1");
  if (!rounds || !seed || argc > 3) {
    fmt::print(stderr, "Usage: ./dev crashes [ROUNDS [SEED]]\n");
    return 64;
  }
  fmt::print(stderr, "{} rounds of kill -9 from seed {}, under a second each\n", *rounds, *seed);
  const crashes::Outcome outcome = crashes::play_rounds(BUILD_DIR "/runnerwatch", *rounds, *seed);
  fmt::print("{} faults injected\n{:<10} {:>7} {:>18} {:>7}\n", outcome.faults, "receiver", "events",
             "repeated in flight", "errors");
  for (const auto& [name, audit] : outcome.receivers)
    fmt::print("{:<10} {:>7} {:>18} {:>7}\n", name, audit.events, audit.repeats, audit.errors.size());
  for (const std::string& error : outcome.errors) fmt::print("{}\n", error);
  const crashes::ActingOutcome acting = crashes::play_acting_rounds(BUILD_DIR "/runnerwatch", *rounds, *seed);
  fmt::print("As many kills while acting: {} writes, {} answers lost, {} errors\n", acting.writes, acting.lost_answers,
             acting.errors.size());
  for (const std::string& error : acting.errors) fmt::print("{}\n", error);
  return outcome.errors.empty() && acting.errors.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#pragma once

#include <span>

#include "judge/step.h"
#include "judge/wording.h"

// All that the judge knows of what GitHub, the runner and common tools print.
namespace runnerwatch::judge {

struct Rule {
  enum class Sort {
    github,  // GitHub's or the runner's own word, so it counts only in an annotation, but at any level.
    plain,
    remote,  // Where the workflow names the host, it counts only beside a public service, and not for a test's own.
    hint,    // The log may say better.
    circumstance,  // A hint that counts only where nothing nearby speaks of tests, sources or a wrong name.
  };

  std::string_view cause;
  Sort sort = Sort::plain;
  unsigned stages = 0;
  Wordings wordings;
};

// Of two that match, the earlier wins.
std::span<const Rule> rules();

// What sorts the lines around a match.
struct Context {
  Wordings own_error;       // The code itself is wrong, so what was printed before didn't end the step.
  Wordings finding;         // It names a failed test or a mistake, though a fault may be behind that.
  Wordings check_summary;   // Tests, a build or a check of the sources have failed.
  Wordings wrong_request;   // What the step asked for doesn't exist or isn't allowed, or is its own and doesn't answer.
  Wordings no_finding;      // It only looks like one.
  Wordings source_endings;  // Of files' names.
  Wordings others_code;     // A path outside the project.
  Wordings surroundings;    // It speaks of the machine or the network.
  Wordings machines_own;    // Its devices, tools and caches.
  Wordings work;            // The step was still getting on.
  Wordings progress;        // What was printed before it was survived.
  Wordings test_summary;    // Tests have failed, for a reason that it doesn't give.
  Wordings own_trouble;     // It names a source file, or something that doesn't exist.
  Wordings harmless;        // It only mentions a fault.
  Wordings filler;          // It comes between a cause and the step's end.
  Wordings error;           // It reports a fault.
  Wordings local_host;      // The job's own.
  Wordings public_service;  // Or a download, which is from one.
  Wordings github_host;
};

const Context& context();

}  // namespace runnerwatch::judge

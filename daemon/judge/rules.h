#pragma once

#include <span>

#include "judge/matching.h"
#include "judge/step.h"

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
  Phrases phrases;
};

// Of two that match, the earlier wins.
std::span<const Rule> rules();

// What sorts the lines around a match.
struct Context {
  Phrases own_error;       // The code itself is wrong, so what was printed before didn't end the step.
  Phrases finding;         // It names a failed test or a mistake, though a fault may be behind that.
  Phrases check_summary;   // Tests, a build or a check of the sources have failed.
  Phrases wrong_request;   // What the step asked for doesn't exist or isn't allowed, or is its own and doesn't answer.
  Phrases no_finding;      // It only looks like one.
  Phrases source_endings;  // Of files' names.
  Phrases others_code;     // A path outside the project.
  Phrases surroundings;    // It speaks of the machine or the network.
  Phrases machines_own;    // Its devices, tools and caches.
  Phrases work;            // The step was still getting on.
  Phrases progress;        // What was printed before it was survived.
  Phrases test_summary;    // Tests have failed, for a reason that it doesn't give.
  Phrases own_trouble;     // It names a source file, or something that doesn't exist.
  Phrases harmless;        // It only mentions a fault.
  Phrases filler;          // It comes between a cause and the step's end.
  Phrases error;           // It reports a fault.
  Phrases local_host;      // The job's own.
  Phrases public_service;  // Or a download, which is from one.
  Phrases github_host;
};

const Context& context();

}  // namespace runnerwatch::judge

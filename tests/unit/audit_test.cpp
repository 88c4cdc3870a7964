#include "crashes/audit.h"

#include "support/catch.h"

namespace runnerwatch::crashes {

TEST_CASE("the audit of the crash rounds passes a repeat in flight, and nothing else") {
  const auto errors = [](const std::vector<Heard>& heard) { return join(audit(heard, {"a"}, 1).errors, "\n"); };
  const auto firing = [](int life) { return Heard{life, "a", "firing", "a-1"}; };
  const auto resolved = [](int life) { return Heard{life, "a", "resolved", "a-3"}; };
  CHECK(errors({firing(1), firing(2), resolved(2)}).empty());
  CHECK_CONTAINS(errors({firing(1), firing(1), resolved(2)}), "no kill in between");
  CHECK_CONTAINS(errors({firing(1), {1, "b", "firing", "b-1"}, firing(2), resolved(2)}), "not in flight");
  CHECK_CONTAINS(errors({firing(1), {2, "a", "firing", "a-2"}, resolved(2)}), "came after firing");
  CHECK_CONTAINS(errors({firing(1), resolved(1), {2, "a", "updated", "a-2"}}), "came after resolved");
  CHECK_CONTAINS(errors({resolved(1)}), "before any firing");
  CHECK_CONTAINS(errors({firing(1)}), "the end of a was lost");
}

}  // namespace runnerwatch::crashes

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/enums.h"

// Why a job did not succeed. A cause is known by its name, which is stored and is a label of the metrics.
namespace runnerwatch::judge {

BOOST_DEFINE_ENUM_CLASS(Blame, infrastructure, external, base, job, unknown, none)

struct Cause {
  std::string_view name;
  Blame blame = Blame::unknown;
  std::string_view meaning;
  std::string_view advice;
};

// An entry of `causes` in the configuration.
struct OperatorRule {
  std::string name;
  std::string contains;
  Blame blame = Blame::unknown;
  std::string advice;
};

using OperatorRules = std::vector<OperatorRule>;

std::span<const Cause> built_in_causes();
// Null for any other name.
const Cause* built_in(std::string_view name);
// The blame is unknown if its rule has been removed. The result points into the arguments.
Cause cause_named(std::string_view name, const OperatorRules& rules);
// Its cause's, unless a newer run ended an unusual wait: the cancellation then only hid that no runner came.
Blame blame_of_cause(std::string_view cause, bool waited_unusually_long, const OperatorRules& rules);

// Whether an unwell machine could have caused it. A lost runner has an incident of its own.
bool may_be_the_machines_doing(std::string_view cause, const OperatorRules& rules);
bool is_loss_of_runner(std::string_view cause);

}  // namespace runnerwatch::judge

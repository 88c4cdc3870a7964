#include "notify/receiver.h"

namespace runnerwatch::notify {

Verdict::Kind verdict_for_status(int status) {
  if (status / 100 == 2) return Verdict::Kind::delivered;
  const bool may_pass = status == 408 || status == 425 || status == 429 || status >= 500;
  return may_pass ? Verdict::Kind::retry : Verdict::Kind::refused;
}

}  // namespace runnerwatch::notify

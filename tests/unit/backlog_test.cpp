#include "notify/outbox.h"
#include "support/catch.h"

namespace runnerwatch::notify {

TEST_CASE("a full outbox gives up the oldest incidents that have ended, says so once, and keeps the open ones") {
  Backlog backlog;
  const auto event = [](alert::Event sort, const std::string& id) { return alert::Delivery{id, sort, {.id = id}}; };
  const auto put = [&](alert::Event sort, const std::string& id, bool attempted = false) {
    backlog.queue[std::ssize(backlog.queue) + 1] = {event(sort, id), attempted};
  };
  put(alert::Event::firing, "may have arrived", true);
  put(alert::Event::resolved, "may have arrived");
  put(alert::Event::firing, "open");
  put(alert::Event::resolved, "heard before");
  for (int n = 0; backlog.queue.size() < Backlog::most_entries; ++n) {
    put(alert::Event::firing, std::to_string(n));
    put(alert::Event::resolved, std::to_string(n));
  }

  Outbox outbox(std::move(backlog), {});
  outbox.send_to(WebhookOptions{"https://hook.test/"}.make().front(), {}, false);
  CHECK(outbox.push(event(alert::Event::firing, "new")));
  CHECK_FALSE(outbox.push(event(alert::Event::resolved, "new")));
  CHECK_FALSE(outbox.push(event(alert::Event::firing, "newer")));
  CHECK(outbox.tally().dropped == 4);
  Names ids;
  for (const auto& [_, entry] : outbox.backlog().queue) ids.push_back(entry.delivery.id);
  CHECK(ids.size() == Backlog::most_entries - 1);
  CHECK(Names(ids.begin(), ids.begin() + 5) ==
        Names{"may have arrived", "may have arrived", "open", "heard before", "2"});
  CHECK(ids.back() == "newer");
}

}  // namespace runnerwatch::notify

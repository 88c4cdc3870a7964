#include <boost/json/serialize.hpp>
#include <fmt/format.h>
#include <malloc.h>
#include <spdlog/spdlog.h>

#include "base/text.h"
#include "config/config.h"
#include "crypto/crypto.h"
#include "github/api/fetch.h"
#include "http/gzip.h"
#include "judge/clues.h"
#include "loopback/system.h"
#include "notify/outbox.h"
#include "replay/replay.h"
#include "sim/shapes.h"

namespace {

std::size_t held = 0;
std::size_t most_held = 0;

}  // namespace

// Resident memory is too coarse for inputs this small, so allocations are counted.
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* block = std::malloc(size);
  if (!block) throw std::bad_alloc();
  most_held = std::max(most_held, held += malloc_usable_size(block));
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  held -= malloc_usable_size(block);
  std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

namespace runnerwatch {
namespace {

using Work = std::function<void()>;
constexpr Time now{500'000h};

Work page_of_runs(int count) {
  sim::World world(now);
  world.full_size = true;
  boost::json::array runs;
  for (int n = 0; n < count; ++n) runs.push_back(sim::shape(world, world.add_run()));
  return [packed = http::gzip(serialize(boost::json::object{{"workflow_runs", runs}}))] {
    github::decode_runs(http::gunzip(packed, 16 << 20));
  };
}

Work listing_of_runners(int count) {
  sim::World world(now);
  std::vector<http::Result> pages;
  for (int first = 0; first < count; first += 100) {
    boost::json::array runners;
    for (int n = 0; n < 100; ++n) runners.push_back(sim::shape(world, world.add_pod("cpu4")));
    pages.emplace_back(
        http::Response{200, {}, serialize(boost::json::object{{"total_count", count}, {"runners", runners}})});
  }
  return [pages] {
    const github::Access access{"https://api.github.test", "t"};
    github::Fetch fetch(access, github::Endpoint::runners, {"/runners"}, {});
    for (const http::Result& page : pages) fetch.take(page);
  };
}

Work annotations(int count) {
  const std::vector<std::string> each(count, R"({"message": ")" + sim::said::outdated + "\"}");
  return [body = "[" + join(each, ",") + "]"] {
    const github::Page page = github::decode_annotations(body);
    judge::read_annotations(&std::get<std::vector<judge::Annotation>>(page.items), {"Test"}, true, {});
  };
}

Work webhook(int steps) {
  sim::World world(now);
  auto event = sim::workflow_job_event(world, world.start(world.queue({"gpu"}), world.add_runner("dgx-1")));
  boost::json::array& list = event.at("workflow_job").at("steps").as_array();
  list.resize(steps, boost::json::value(list.front()));
  return [body = "payload=" + http::encode_path(serialize(event))] {
    crypto::signature("s3cret", body);
    github::decode_workflow_job(http::form_field(body, "payload").value());
  };
}

Work configuration(int entries) {
  static const test::Folder folder;
  std::string watch = "watch:\n";
  std::string pools = "pools:\n";
  for (int n = 0; n < entries; ++n) {
    watch += fmt::format("  - repo: acme/repo-{}\n", n);
    pools += fmt::format("  - {{name: pool-{0}, labels: [label-{0}], queue_wait: 1h}}\n", n);
  }
  return [file = folder.write(std::to_string(entries), watch + pools)] {
    config::load({.file = file}, [](std::string_view name) { return name == "GITHUB_TOKEN" ? "t" : ""; });
  };
}

Work outbox(int messages) {
  return [messages] {
    const auto box = std::make_shared<notify::Outbox>(notify::Backlog(), [](auto&&...) {});
    box->send_to(notify::WebhookOptions{"https://hook.test/", "s3cret"}.make().front(), {}, false);
    for (int n = 0; n < messages; ++n) box->push({.incident = {.id = std::to_string(n)}});
    while (!box->backlog().queue.empty()) {
      notify::Outgoing outgoing;
      box->advance(now, [](alert::Delivery&) { return true; }, outgoing);
      outgoing.requests.at(0).done(http::Response{}, now);
    }
  };
}

// A job every two minutes, on five machines.
Work recording(int jobs) {
  std::vector<std::string> lines;
  lines.reserve(jobs);
  for (int n = 1; n <= jobs; ++n) {
    const Time queued = now + n * 2min;
    lines.push_back(replay::line_of({{.id = n,
                                      .run = n,
                                      .name = "build",
                                      .status = fleet::JobStatus::completed,
                                      .conclusion = "success",
                                      .labels = fleet::Labels({"self-hosted"}),
                                      .created = queued,
                                      .started = queued + 5s,
                                      .completed = queued + 8min,
                                      .runner_name = fmt::format("metal-{}", n % 5)},
                                     "acme/app"},
                                    nullptr));
  }
  return [lines] {
    replay::Recording read;
    for (const std::string& line : lines) read.add_line(line);
    replay::play(std::move(read), {}, long_ago, [](const replay::Message&) {});
  };
}

// The least time of several, in milliseconds, and the most memory, in KiB.
std::pair<double, double> cost_of(const Work& work) {
  std::chrono::duration<double, std::milli> least = 1h;
  const std::size_t before = most_held = held;
  for (int n = 0; n < 30; ++n) {
    const auto start = std::chrono::steady_clock::now();
    work();
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return {least.count(), static_cast<double>(most_held - before) / 1024};
}

bool measure(const char* input, Work (*prepare)(int), int usual) {
  const auto [time, memory] = cost_of(prepare(usual));
  const auto [more_time, more_memory] = cost_of(prepare(10 * usual));
  // Buffers grow by doubling. What grew with the square would show as 100.
  const bool met = more_time / time <= 20 && more_memory / memory <= 20;
  fmt::print(
      "{:>5} {:<28}{:>8.2f} ms{:>7.0f} KiB   tenfold:{:>5.1f} times the time,{:>5.1f} the memory   at most 20  {}\n",
      usual, input, time, memory, more_time / time, more_memory / memory, met ? "met" : "MISSED");
  return met;
}

}  // namespace
}  // namespace runnerwatch

int main() try {
  using namespace runnerwatch;
  spdlog::set_level(spdlog::level::off);
  const std::array met{measure("runs in a gzipped page", page_of_runs, 100),
                       measure("runners in a listing", listing_of_runners, 2000),
                       measure("annotations", annotations, 100),
                       measure("steps in a webhook's form", webhook, 100),
                       measure("repositories and pools", configuration, 50),
                       measure("messages in an outbox", outbox, 50),
                       measure("jobs in a recording", recording, 200)};
  return std::ranges::count(met, false) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 70;
}

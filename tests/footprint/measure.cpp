#include "footprint/measure.h"

#include <ctime>

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.h"
#include "http/gzip.h"
#include "net/client.h"
#include "sim/views.h"

namespace runnerwatch::footprint {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Sends `count` requests, going round the given ones, over so many connections.
Timing time_requests(const std::vector<http::Request>& requests, std::size_t count, int connections) {
  net::Loop loop;
  net::Client client(loop, {});
  std::vector<double> taken;
  std::size_t sent = 0;
  std::function<void()> send = [&] {
    client.send(requests[sent++ % requests.size()], [&, start = Clock::now()](const http::Result& result) {
      if (std::get<http::Response>(result).status / 100 != 2) throw std::runtime_error("a timed request was refused");
      taken.push_back(milliseconds_since(start));
      if (sent < count) send();
      if (taken.size() == count) loop.stop();
    });
  };
  const auto start = Clock::now();
  for (int n = 0; n < connections; ++n) send();
  loop.run();
  const double seconds = milliseconds_since(start) / 1000;
  std::ranges::sort(taken);
  return {taken[count / 2], taken[count * 99 / 100], static_cast<double>(count) / seconds};
}

// The baseline for a stall: a commit that a message rests on must wait for the disk.
double flush_ms() {
  const test::Folder folder;
  const auto start = Clock::now();
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      std::fopen(folder.write("flushed", std::string(1 << 20, 'x')).c_str(), "r"), std::fclose);
  if (!file || fsync(fileno(file.get())) != 0) throw std::runtime_error("a file can't be flushed to the disk");
  return milliseconds_since(start);
}

double cpu_seconds(const test::Process& daemon) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(daemon.id(), &clock) != 0 || clock_gettime(clock, &time) != 0)
    throw std::runtime_error("the daemon has gone: " + daemon.err());
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

// An incident is stored, and the disk waited for, in the step that finds it.
double stall_with_incident_ms(LiveFleet& fleet, const http::Request& scrape) {
  fleet.downgrade_a_runner();
  for (const auto deadline = Clock::now() + 10min; Clock::now() < deadline; std::this_thread::sleep_for(5s)) {
    const std::string page = test::fetch(scrape).body;
    if (test::metric(page, "incidents").value_or(0) > 0)
      return test::metric(page, "loop_longest_stall_seconds").value() * 1000;
  }
  throw std::runtime_error("an old runner brought no incident");
}

void time_webhooks(LiveFleet& fleet, Footprint& found) {
  std::vector<http::Request> posts = fleet.job_events();
  found.webhooks = time_requests(posts, 30'000, 8);
  fleet.serve_static({202});
  for (http::Request& post : posts) post.url = fleet.baseline_url;
  found.discarded_posts = time_requests(posts, 30'000, 8);
}

}  // namespace

Footprint measure(const std::string& program, const Shape& shape, Access access, Duration length) {
  LiveFleet fleet(shape, access);
  const auto daemon = fleet.start(program);
  const http::Request scrape{.url = "http://" + fleet.address + "/metrics"};
  std::this_thread::sleep_for(1min);

  Footprint found;
  std::string page = test::fetch(scrape).body;
  const double requests_before = test::metric(page, "github_requests_total").value();
  const double cpu_before = cpu_seconds(*daemon);
  const auto start = Clock::now();
  for (Duration passed = 30s; passed <= length; passed += 30s) {
    std::this_thread::sleep_until(start + passed);
    page = test::fetch(scrape).body;
    found.longest_flush_ms = std::max(found.longest_flush_ms, flush_ms());
    found.final_mib = daemon->memory_mib("VmRSS:");
    if (passed <= length / 2) found.halfway_mib = found.final_mib;
  }
  found.cpu_percent = (cpu_seconds(*daemon) - cpu_before) / to_seconds(length) * 100;
  found.requests_per_minute =
      (test::metric(page, "github_requests_total").value() - requests_before) * 60 / to_seconds(length);
  found.runners = test::metric(page, "runners").value();
  found.incidents = test::metric(page, "incidents").value_or(0);
  found.longest_stall_ms = test::metric(page, "loop_longest_stall_seconds").value() * 1000;
  found.series = std::ranges::count_if(split(page, '\n'), [](const auto& line) { return !line.starts_with('#'); });

  found.stall_with_incident_ms = stall_with_incident_ms(fleet, scrape);
  found.peak_mib = daemon->memory_mib("VmHWM:");
  found.scrape = time_requests({scrape}, 1000, 1);
  fleet.serve_static({200, {{"Content-Encoding", "gzip"}}, http::gzip(page)});
  found.static_file = time_requests({{.url = fleet.baseline_url}}, 1000, 1);
  time_webhooks(fleet, found);
  return found;
}

}  // namespace runnerwatch::footprint

#pragma once

#include <mutex>
#include <thread>
#include <variant>

#include "loopback/system.h"
#include "net/client.h"
#include "net/server.h"
#include "scale/day.h"

namespace runnerwatch::footprint {

enum class Access { token, without_a_limit, app_and_webhooks };

// With the short jobs and hosted runs of `scale::Organisation`.
struct Ordinary {
  int runners;
};
using Shape = std::variant<scale::Size, Ordinary>;

// A busy fleet on loopback in real time, with replies of GitHub's size, and a state that is warm from watching it.
class LiveFleet {
 public:
  // With `history`, its state has a past of that length.
  LiveFleet(const Shape& shape, Access access, Duration history = {});
  ~LiveFleet();

  // Starts the program from that state. It takes webhooks signed with "s3cret".
  std::unique_ptr<test::Process> start(const std::string& program) const;
  // One for each job that is waiting or running.
  std::vector<http::Request> job_events();
  // The quickest way to an incident.
  void downgrade_a_runner();
  // The static runners die, and so many jobs wait for them, spread over the busy repositories.
  void pile_up(int jobs);
  // Has `baseline_url` answer with these bytes, as a server of static files would.
  void serve_static(http::Response response);

  std::string state_dir() const { return folder_ / ""; }

  const std::string address = test::free_address();
  const std::string webhook_address = test::free_address();
  std::string baseline_url;

 private:
  http::Request webhook_for(const sim::Job& job) const;
  http::Response answer(const http::Request& request);
  void send_webhook(const sim::Job& job);
  void tick();

  test::Folder folder_;
  net::Loop loop_;
  test::Scenario scenario_;
  std::unique_ptr<scale::Workload> fleet_;
  std::mutex mutex_;
  http::Response static_;
  net::Server github_;
  net::Server baseline_;
  net::Client webhooks_;
  std::size_t changes_ = 0;
  net::Timer ticker_;
  std::thread thread_;
};

}  // namespace runnerwatch::footprint

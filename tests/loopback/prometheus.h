#pragma once

#include "loopback/system.h"

namespace runnerwatch::test {

// The real one, with its data in the folder's `tsdb`. It scrapes the targets five times a second.
class Prometheus {
 public:
  explicit Prometheus(const Folder& folder, const std::vector<std::string>& targets = {});

  // Whether the query has any result now.
  bool shows(const std::string& query) const;

  std::string url;

 private:
  std::optional<Process> process_;
};

// The real one, which is given these samples: each a line of a series, its value and its time in seconds.
class VictoriaMetrics {
 public:
  VictoriaMetrics(const Folder& folder, const std::string& samples);

  const std::string url = "http://" + free_address();

 private:
  Process process_;
};

// The real one, with only the machine's name and the folder's textfiles.
class NodeExporter {
 public:
  explicit NodeExporter(const Folder& folder);

  std::string address = free_address();

 private:
  Process process_;
};

// A machine on which runnerwatch-host has reported a cause, and a Prometheus that has scraped it.
struct ReportingMachine {
  ReportingMachine(const std::string& runner, const std::string& cause);

  std::string hosts_in_yaml() const { return "hosts: {prometheus: {url: '" + prometheus.url + "'}}\n"; }

  Folder folder;
  NodeExporter exporter{folder};
  Prometheus prometheus{folder, {exporter.address}};
};

}  // namespace runnerwatch::test

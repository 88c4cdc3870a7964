#pragma once

#include "host/diagnosis.h"

namespace runnerwatch::host {

struct Report {
  std::vector<Diagnosis> runners;
  std::vector<std::string> errors;
};

std::string as_text(const Report& report);
std::string as_json(const Report& report);
// For node_exporter's textfile collector.
std::string as_metrics(const Report& report, Time now);

// A reader sees the old file or the new, and never a part. Throws std::system_error.
void replace_file(const std::string& path, const std::string& contents);

}  // namespace runnerwatch::host

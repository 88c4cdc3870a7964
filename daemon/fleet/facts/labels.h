#pragma once

#include <string>
#include <vector>

namespace runnerwatch::fleet {

// A set of runner labels, in lower case and sorted, since GitHub matches them in any case and order.
class Labels {
 public:
  Labels() = default;
  explicit Labels(std::vector<std::string> names);

  const std::vector<std::string>& names() const { return names_; }
  bool empty() const { return names_.empty(); }
  bool has(const std::string& name) const;
  bool covers(const Labels& wanted) const;
  Labels without(const Labels& others) const;
  Labels with(const Labels& others) const;
  // "gpu,self-hosted". A comma within a label has a backslash before it.
  std::string joined() const;
  static Labels parse(std::string_view joined);

  bool operator==(const Labels&) const = default;

 private:
  std::vector<std::string> names_;
};

// "self-hosted", and those of the system and the processor.
bool is_given_by_the_runner_program(std::string_view label);

enum class System { unknown, gnu_linux, macos, windows };

// By the label that the runner program gives itself.
System system_named_in(const Labels& labels);

}  // namespace runnerwatch::fleet

#pragma once

#include <memory>
#include <string>
#include <vector>

namespace runnerwatch::fleet {

// A set of runner labels, in lower case and sorted, since GitHub matches them in any case and order.
class Labels {
 public:
  using Names = std::vector<std::string>;

  Labels() = default;
  explicit Labels(Names names);

  const Names& names() const { return names_ ? *names_ : none; }
  bool empty() const { return !names_; }
  bool has(const std::string& name) const;
  bool covers(const Labels& wanted) const;
  Labels without(const Labels& others) const;
  Labels with(const Labels& others) const;
  // "gpu,self-hosted". A comma within a label has a backslash before it.
  std::string joined() const;
  static Labels parse(std::string_view joined);

  bool operator==(const Labels& other) const { return names_ == other.names_ || names() == other.names(); }

 private:
  static Labels of_sorted(Names names);

  static inline const Names none;
  std::shared_ptr<const Names> names_;  // Null if there are none.
};

// "self-hosted", and those of the system and the processor.
bool is_given_by_the_runner_program(std::string_view label);

enum class System { unknown, gnu_linux, macos, windows };

// By the label that the runner program gives itself.
System system_named_in(const Labels& labels);

}  // namespace runnerwatch::fleet

#pragma once

#include <yaml-cpp/node/node.h>

#include "config/config.h"

namespace runnerwatch::config {

// Throws BadValue.
std::string read_file(const std::filesystem::path& path);
// Whether lines with this key can be added at the end of the file: it lacks the key, and stays valid YAML.
bool can_append(const std::filesystem::path& path, const std::string& key);

// The file's only document; null if it has none. Throws Error.
YAML::Node read_yaml(const std::filesystem::path& path);

// What is wrong with a value and how to mend it. Whoever knows where the value came from adds that.
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Document {
  std::filesystem::path file;
  const Environment& environment;
  bool reads_secrets = true;  // Else each is a stand-in, and its file need not be there.
  std::vector<std::filesystem::path>* named_files = nullptr;  // Is given each that a setting names.
};

// One place in the YAML file. Every way of reading it fails with the file, the line and the key.
class Setting {
 public:
  Setting(const Document& document, const YAML::Node& node, std::string path, int line);

  // Requires a mapping, or nothing, with only these keys and each of them once.
  void expect_keys(const std::vector<std::string_view>& allowed) const;
  std::optional<Setting> find(std::string_view key) const;
  // Of a mapping whose keys the user chooses.
  std::vector<std::pair<std::string, Setting>> entries() const;
  std::vector<Setting> items(std::size_t most = 1000) const;

  std::string text() const;
  // A command's words, just as they are written.
  std::vector<std::string> words() const;
  // As it is written, so it may be relative.
  std::filesystem::path path() const;
  // The file that it names: in $CREDENTIALS_DIRECTORY, else beside the configuration.
  std::filesystem::path file() const;
  // That file's contents, without the white space around them.
  std::string secret() const;
  // Likewise, once they are seen to be a token.
  std::string token() const;
  bool reads_secrets() const { return document_->reads_secrets; }
  // That file, once it is seen to hold some.
  std::filesystem::path certificates() const;

  // Applies a function from config/values.h to its text.
  template <typename Parse>
  auto as(Parse parse) const {
    return checked([&] { return parse(text()); });
  }

  template <typename Action>
  auto checked(Action action) const {
    try {
      return action();
    } catch (const BadValue& error) {
      fail(error.what());
    }
  }

  // Leaves `target` as it is if the key is absent.
  template <typename Target, typename Parse>
  void read(std::string_view key, Target& target, Parse parse) const {
    if (const auto setting = find(key)) target = setting->as(parse);
  }

  // Adds each item of the key's list; a single value is a list of one.
  template <typename Target, typename Parse>
  void append(std::string_view key, std::vector<Target>& target, Parse parse) const {
    const auto setting = find(key);
    if (!setting) return;
    for (const Setting& item : setting->one_or_more()) target.push_back(item.as(parse));
  }

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::vector<Setting> one_or_more() const;
  Setting child(const YAML::Node& key, const YAML::Node& value) const;

  const Document* document_;
  YAML::Node node_;
  std::string path_;
  int line_;
};

// Parses the document's file. With no file, the root is empty.
Setting read_root(const Document& document);

}  // namespace runnerwatch::config

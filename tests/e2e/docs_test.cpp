#include <regex>

#include "e2e/rig.h"
#include "e2e/surface.h"
#include "judge/cause.h"

namespace runnerwatch::test {
namespace {

std::string page(const std::string& name) { return read_file(SOURCE_DIR "/docs/" + name + ".md"); }

std::vector<std::filesystem::path> every_page() {
  std::vector<std::filesystem::path> pages{SOURCE_DIR "/README.md", SOURCE_DIR "/CHANGELOG.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

// In backquotes, or as a key of an example.
bool mentions(const std::string& text, const std::string& word) {
  return contains(text, "`" + word + "`") || contains(text, "`" + word + " ") || contains(text, "`" + word + ":") ||
         contains(text, "." + word + "`") || contains(text, " " + word + ": ") || contains(text, "{" + word + ": ");
}

std::string anchor_of(const std::string& heading) {
  return std::regex_replace(std::regex_replace(lower(heading), std::regex("^#+ |[^a-z0-9_ -]"), ""), std::regex(" "),
                            "-");
}

}  // namespace

TEST_CASE("the docs have every configuration key, command, flag, route, kind, cause and metric") {
  Names missing;
  const std::string configuration = page("reference/configuration");
  for (const std::string& key : configuration_keys()) {
    if (!mentions(configuration, key.substr(key.rfind('.') + 1))) missing.push_back(key);
  }
  const std::string commands = page("reference/commands");
  for (const std::string& usage : commands_and_flags()) {
    const std::string last = usage.substr(usage.rfind(' ') + 1);
    if (!contains(commands, last.starts_with("--") ? last : "runnerwatch " + usage)) missing.push_back(usage);
  }
  for (const std::string& route : split(read_file(SOURCE_DIR "/tests/e2e/golden/routes.txt"), '\n')) {
    const std::string name = std::regex_replace(route, std::regex("^/api/v1/| .*"), "");
    if (!contains(page("reference/api"), name)) missing.push_back(route);
  }
  for (const std::string& word : words()) {
    const std::string name = word.substr(word.find(' ') + 1);
    const bool found = word.starts_with("kind") ? contains(page("runbook"), "### `" + name + "`")
                                                : mentions(page("reference/causes") + page("runbook"), name);
    if (!found) missing.push_back(word);
  }
  for (const std::string& name : metric_names()) {
    if (!std::regex_search(page("reference/metrics"), std::regex("\\| `" + name + "[`{]"))) missing.push_back(name);
  }
  CHECK(missing == Names{});
}

TEST_CASE("causes.md gives each cause its blame") {
  const std::string causes = page("reference/causes");
  for (const judge::Cause& cause : judge::built_in_causes()) {
    const std::string from_heading = causes.substr(causes.find(fmt::format("### `{}`", name_of(cause.blame))));
    CHECK_CONTAINS(from_heading.substr(0, from_heading.find("\n#")), fmt::format("| `{}` |", cause.name));
  }
}

TEST_CASE("every example configuration in the docs loads") {
  const Folder folder;
  for (const char* name : {"github-token", "enterprise-token", "slack-token", "pagerduty-key", "hook-secret",
                           "write-token", "proxy-secret", "slack-app-token"})
    folder.write(name, "s");
  for (const char* name : {"slack-url", "teams-url", "ping-url"}) folder.write(name, "https://hook.test/x");
  const std::string key = Process({"openssl", "genrsa", "2048"}).wait().out;
  for (const char* name : {"app.pem", "github-app.pem"}) folder.write(name, key);
  int examples = 0;
  for (const auto& file : every_page()) {
    const std::string text = read_file(file);
    const std::string fence = "```yaml\n";
    for (std::size_t at = text.find(fence); at != std::string::npos; at = text.find(fence, at), ++examples) {
      at += fence.size();
      std::string yaml = text.substr(at, text.find("```", at) - at);
      if (yaml.starts_with("- ")) yaml = "alerts:\n receivers:\n " + join(split(yaml, '\n'), "\n ") + "\n";
      if (!contains(yaml, "watch:")) yaml += "watch: [{org: acme}]\n";
      CAPTURE(file, yaml);
      CHECK(Process({program, "check-config", "--config", folder.write("rw.yaml", yaml)}, {"GITHUB_TOKEN=t"})
                .wait()
                .code == 0);
    }
  }
  CHECK(examples >= 10);
}

TEST_CASE("every link between the docs leads to a page and a heading") {
  const std::regex link(R"(\]\(([\w./-]*)(?:#([\w-]+))?\))");
  for (const auto& file : every_page()) {
    const std::string text = read_file(file);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      const auto target = found->length(1) == 0 ? file : file.parent_path() / found->str(1);
      CAPTURE(file, found->str());
      CHECK(exists(target));
      const auto is_named = [&](const std::string& line) {
        return line.starts_with('#') && anchor_of(line) == found->str(2);
      };
      if (found->length(2) > 0) CHECK(std::ranges::any_of(split(read_file(target), '\n'), is_named));
    }
  }
}

}  // namespace runnerwatch::test

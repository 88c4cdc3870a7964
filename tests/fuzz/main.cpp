#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <spdlog/spdlog.h>

#include "fuzz/targets.h"

namespace {

void (*chosen)(const std::string&) = nullptr;

}  // namespace

// TARGET=NAME fuzzer [FLAGS] CORPUS, or with a find in place of the corpus. Without a target it lists them.
// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  spdlog::set_level(spdlog::level::off);
  const char* name = std::getenv("TARGET");
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  for (const runnerwatch::fuzz::Target& target : runnerwatch::fuzz::targets()) {
    if (!name) std::puts(target.name);
    if (!name || std::string(name) != target.name) continue;
    chosen = target.run;
    for (std::size_t n = 0; is_directory(corpus) && n < target.seeds.size(); ++n)
      std::ofstream(corpus / ("seed-" + std::to_string(n))) << target.seeds[n];
  }
  if (chosen) return 0;
  if (name) std::fprintf(stderr, "There is no target %s.\n", name);
  std::exit(name ? 64 : 0);
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen({reinterpret_cast<const char*>(data), size});
  return 0;
}

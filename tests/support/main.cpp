#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdio>

int main(int argc, char** argv) try { return Catch::Session().run(argc, argv); } catch (const std::exception& error) {
  std::fprintf(stderr, "tests: %s\n", error.what());
  return 70;
}

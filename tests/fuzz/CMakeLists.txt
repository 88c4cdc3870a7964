# The library is in every build, so that the linter sees it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(fuzz-targets OBJECT ${sources})
target_link_libraries(fuzz-targets PUBLIC chaos config loopback)
target_compile_definitions(fuzz-targets PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(RUNNERWATCH_FUZZ)
  file(GLOB host_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/daemon/host/*.cpp)
  add_executable(fuzzer ${host_sources})
  target_link_libraries(fuzzer PRIVATE fuzz-targets -fsanitize=fuzzer)
endif()

find_package(Catch2 REQUIRED)
include(Catch)

function(test_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Builds NAME from this folder's sources, with a CTest test for each case.
function(test_program name prefix)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE support ${ARGN})
  catch_discover_tests(${name} TEST_PREFIX "${prefix}: ")
endfunction()

test_library(sim http Boost::json Boost::url)
test_library(virtual_time sim web spdlog::spdlog)
test_library(loopback sim net Threads::Threads)
test_library(support sim Catch2::Catch2)
target_compile_definitions(support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")

add_subdirectory(unit)
add_subdirectory(scenarios)
add_subdirectory(e2e)
add_subdirectory(demo)

cmake_minimum_required(VERSION 3.25)
project(runnerwatch VERSION 0.1.0 LANGUAGES CXX)

option(RUNNERWATCH_TESTS "Build the tests and the demo" OFF)
option(RUNNERWATCH_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(RUNNERWATCH_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# -O2 runs this program as fast as -O3, and compiles it sooner.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -D_FORTIFY_SOURCE=2 -fstack-protector-strong")
set(CMAKE_CXX_FLAGS_DEBUG "-g1 -D_GLIBCXX_ASSERTIONS")

# g++ 12 reports -Wrestrict inside std::string's own operator+.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(RUNNERWATCH_WERROR)
  add_compile_options(-Werror)
endif()
if(RUNNERWATCH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

add_subdirectory(daemon)

include(GNUInstallDirs)
install(TARGETS runnerwatch)
install(FILES config/runnerwatch.example.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/runnerwatch)
add_subdirectory(systemd)

if(RUNNERWATCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

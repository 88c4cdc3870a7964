# These do little at each step, or wait for a disk or a socket, and the program's code is a large part of its memory.
set(built_for_size announce app cli config core decide incidents judge machines net notify perform replay report store
  stories text web)

# The headers that nearly every file needs, parsed once for each way of building.
file(CONFIGURE OUTPUT generated/common_headers.cpp CONTENT "")
foreach(headers headers-for-speed headers-for-size)
  add_library(${headers} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/generated/common_headers.cpp)
  target_link_libraries(${headers} PUBLIC fmt::fmt Boost::json)
  target_precompile_headers(${headers} PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional> <random> <set> <span> <string> <variant>
    <vector> <boost/container/flat_map.hpp> <boost/json/value.hpp> <fmt/format.h>)
endforeach()
target_compile_options(headers-for-size PRIVATE $<$<CONFIG:Release>:-Os>)

function(use_common_headers target)
  target_link_libraries(${target} PRIVATE fmt::fmt Boost::json)
  if(target IN_LIST built_for_size)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
    target_precompile_headers(${target} REUSE_FROM headers-for-size)
  else()
    target_precompile_headers(${target} REUSE_FROM headers-for-speed)
  endif()
endfunction()

# Each folder is a library, and its links are what it may use.
function(runnerwatch_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  use_common_headers(${name})

  # All folders share one include path, so the compiler alone would allow any header.
  set(offered ${folder})
  foreach(used IN LISTS arg_PUBLIC)
    list(APPEND offered ${offered_by_${used}})
  endforeach()
  set(offered_by_${name} ${offered} PARENT_SCOPE)
  foreach(used IN LISTS arg_PRIVATE)
    list(APPEND offered ${offered_by_${used}})
  endforeach()
  list(JOIN offered "|" allowed)
  file(GLOB headers ${folder}/*.h)
  foreach(file IN LISTS sources headers)
    file(STRINGS ${file} includes REGEX "^#include \"")
    list(FILTER includes EXCLUDE REGEX "\"(${allowed})/")
    if(includes)
      message(FATAL_ERROR "${file} has ${includes}, but ${name} doesn't link that folder")
    endif()
  endforeach()
endfunction()

# Pure: told the time and what was observed; no sockets, clocks or disk.
runnerwatch_module(base PUBLIC fmt::fmt PRIVATE Boost::json)
runnerwatch_module(crypto PUBLIC base PRIVATE OpenSSL::Crypto)
runnerwatch_module(http PUBLIC base PRIVATE crypto Boost::url ZLIB::ZLIB)
runnerwatch_module(judge PUBLIC base)
runnerwatch_module(baseline PUBLIC base)
runnerwatch_module(sizing PUBLIC base)
runnerwatch_module(compare PUBLIC judge)
runnerwatch_module(fleet/facts PUBLIC baseline compare sizing PRIVATE ${cctz_library})
runnerwatch_module(fleet/blame PUBLIC facts)
runnerwatch_module(fleet/history PUBLIC blame)
runnerwatch_module(fleet/observe PUBLIC history)
runnerwatch_module(github/api PUBLIC facts http Boost::json PRIVATE crypto)
runnerwatch_module(github/schedule PUBLIC api observe PRIVATE crypto)
runnerwatch_module(machines PUBLIC observe http PRIVATE Boost::json)
runnerwatch_module(detect PUBLIC blame)
runnerwatch_module(alert/incidents PUBLIC detect Boost::json)
runnerwatch_module(alert/stories PUBLIC incidents)
runnerwatch_module(actions/decide PUBLIC incidents api observe PRIVATE spdlog::spdlog)
runnerwatch_module(text PUBLIC stories decide)
runnerwatch_module(actions/perform PUBLIC text)
runnerwatch_module(alert/announce PUBLIC text)
runnerwatch_module(notify PUBLIC announce http PRIVATE crypto)
runnerwatch_module(metrics PUBLIC incidents PkgConfig::prometheus)
runnerwatch_module(report PUBLIC history Boost::json PRIVATE text)
runnerwatch_module(core PUBLIC schedule perform machines notify metrics report PRIVATE spdlog::spdlog)
runnerwatch_module(web PUBLIC core PRIVATE crypto)
runnerwatch_module(replay PUBLIC core)

# The edge.
runnerwatch_module(net PUBLIC http PRIVATE Boost::headers OpenSSL::SSL Threads::Threads)
runnerwatch_module(config PUBLIC net core PRIVATE crypto PkgConfig::yaml)
runnerwatch_module(store PUBLIC core SQLiteCpp PRIVATE crypto spdlog::spdlog Threads::Threads)
runnerwatch_module(app PUBLIC config net store web PRIVATE spdlog::spdlog PkgConfig::systemd)
runnerwatch_module(cli PUBLIC app PRIVATE crypto replay CLI11::CLI11 ZLIB::ZLIB)

# The page, Chart.js and the docs are built into the program.
find_file(chart_js chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
find_program(cmark_gfm cmark-gfm REQUIRED)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS web/site/* ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT generated/embedded_files.cpp DEPENDS web/embed.cmake ${embedded} ${chart_js}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=generated/embedded_files.cpp -DSITE=${CMAKE_CURRENT_SOURCE_DIR}/web/site
          -DDOCS=${PROJECT_SOURCE_DIR}/docs -DCHART=${chart_js} -DCMARK=${cmark_gfm}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/web/embed.cmake)
add_library(embedded-files STATIC generated/embedded_files.cpp)
target_compile_options(embedded-files PRIVATE -Wno-overlength-strings -Wno-trigraphs)
target_link_libraries(web PRIVATE embedded-files)

target_include_directories(base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(base PRIVATE RUNNERWATCH_VERSION="${PROJECT_VERSION}")

add_executable(runnerwatch main.cpp)
target_link_libraries(runnerwatch PRIVATE cli)

# It is copied to machines that have none of our libraries, so it compiles what it uses of base/ for itself.
file(GLOB sources CONFIGURE_DEPENDS host/*.cpp)
find_library(static_json libboost_json.a REQUIRED)
find_library(static_container libboost_container.a REQUIRED)
add_executable(runnerwatch-host host_main.cpp ${sources} base/build_info.cpp base/json_line.cpp base/text.cpp base/time.cpp)
target_include_directories(runnerwatch-host PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(runnerwatch-host PRIVATE RUNNERWATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(runnerwatch-host PRIVATE fmt::fmt-header-only Boost::headers ${static_json} ${static_container})
if(NOT RUNNERWATCH_SANITIZE)
  target_link_options(runnerwatch-host PRIVATE -static-pie -Wl,--gc-sections)
endif()

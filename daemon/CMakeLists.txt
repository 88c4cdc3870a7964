# Each folder is a library, and its links are what it may use.
function(runnerwatch_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Pure: told the time and what was observed; no sockets, clocks or disk.
runnerwatch_module(base PUBLIC fmt::fmt)
runnerwatch_module(crypto PUBLIC base PRIVATE OpenSSL::Crypto)
runnerwatch_module(http PUBLIC base PRIVATE crypto Boost::url ZLIB::ZLIB)
runnerwatch_module(fleet PUBLIC base PRIVATE ${cctz_library})
runnerwatch_module(github PUBLIC fleet http PRIVATE crypto Boost::json)
runnerwatch_module(detect PUBLIC fleet)
runnerwatch_module(alert PUBLIC detect Boost::json)
runnerwatch_module(notify PUBLIC alert http PRIVATE crypto)
runnerwatch_module(metrics PUBLIC fleet alert PkgConfig::prometheus)
runnerwatch_module(core PUBLIC github notify metrics PRIVATE spdlog::spdlog)
runnerwatch_module(web PUBLIC core PRIVATE crypto)
runnerwatch_module(report PUBLIC fleet Boost::json)

# The edge.
runnerwatch_module(net PUBLIC http PRIVATE Boost::headers OpenSSL::SSL Threads::Threads)
runnerwatch_module(config PUBLIC core PRIVATE crypto net PkgConfig::yaml)
runnerwatch_module(store PUBLIC core SQLiteCpp PRIVATE crypto spdlog::spdlog)
runnerwatch_module(app PUBLIC config net store web PRIVATE spdlog::spdlog PkgConfig::systemd)
runnerwatch_module(cli PUBLIC app PRIVATE report CLI11::CLI11)

# The status page's files are built into the program.
foreach(kind html css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/page/page.${kind})
  file(READ web/page/page.${kind} page_${kind})
endforeach()
configure_file(web/page/files.h.in generated/web/page_files.h @ONLY)
target_include_directories(web SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

target_include_directories(base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(base/build_info.cpp PROPERTIES COMPILE_DEFINITIONS RUNNERWATCH_VERSION="${PROJECT_VERSION}")

add_executable(runnerwatch main.cpp)
target_link_libraries(runnerwatch PRIVATE cli)

add_executable(accuracy-bench accuracy.cpp)
target_link_libraries(accuracy-bench PRIVATE accuracy Threads::Threads)

add_executable(crash-rounds crashes.cpp)
target_link_libraries(crash-rounds PRIVATE crashes)
target_compile_definitions(crash-rounds PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(crash-rounds runnerwatch)

add_executable(scale-bench scale.cpp)
target_link_libraries(scale-bench PRIVATE footprint)
target_compile_definitions(scale-bench PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(scale-bench runnerwatch)

add_executable(growth-bench growth.cpp)
target_link_libraries(growth-bench PRIVATE config replay loopback Boost::json spdlog::spdlog)

add_executable(blame-bench blame.cpp)
target_link_libraries(blame-bench PRIVATE real_failures fmt::fmt)

add_executable(stories-bench stories.cpp)
target_link_libraries(stories-bench PRIVATE scale)

add_executable(console-bench console.cpp)
target_link_libraries(console-bench PRIVATE footprint)
target_compile_definitions(console-bench PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(console-bench runnerwatch)

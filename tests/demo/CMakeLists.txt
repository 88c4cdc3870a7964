add_executable(runnerwatch-demo main.cpp)
target_link_libraries(runnerwatch-demo PRIVATE loopback showcase)
target_compile_definitions(runnerwatch-demo PRIVATE PROGRAM="$<TARGET_FILE:runnerwatch>")
add_dependencies(runnerwatch-demo runnerwatch)

add_library(true-timers MODULE true_timers.cpp)

add_executable(soak bad_day.cpp bad_network.cpp main.cpp month.cpp)
target_link_libraries(soak PRIVATE chaos crashes)
target_compile_definitions(soak PRIVATE TRUE_TIMERS="$<TARGET_FILE:true-timers>")
add_dependencies(soak true-timers)

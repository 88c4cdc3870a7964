add_executable(accuracy-bench main.cpp)
target_link_libraries(accuracy-bench PRIVATE accuracy Threads::Threads)

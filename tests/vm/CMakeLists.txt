add_executable(vm-simulator simulator.cpp)
target_link_libraries(vm-simulator PRIVATE loopback)

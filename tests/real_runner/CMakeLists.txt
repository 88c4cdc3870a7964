add_executable(real-runner-trials main.cpp mock_service.cpp real_runner.cpp)
target_link_libraries(real-runner-trials PRIVATE loopback)
target_compile_definitions(real-runner-trials PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")

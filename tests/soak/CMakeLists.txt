file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(soak ${sources})
target_link_libraries(soak PRIVATE chaos crashes)

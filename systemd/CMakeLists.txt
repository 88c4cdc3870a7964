# The prefix is known only at install time, since `cmake --install --prefix` can change it.
function(install_unit program)
  install(CODE "
    set(bindir \"${CMAKE_INSTALL_BINDIR}\")
    cmake_path(ABSOLUTE_PATH bindir BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
    file(READ \"${CMAKE_CURRENT_SOURCE_DIR}/${program}.service\" unit)
    string(REPLACE \"ExecStart=\" \"ExecStart=\${bindir}/\" unit \"\${unit}\")
    file(WRITE \"${CMAKE_CURRENT_BINARY_DIR}/${program}.service\" \"\${unit}\")
  " ${ARGN})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.service DESTINATION lib/systemd/system ${ARGN})
endfunction()

install_unit(runnerwatch)

# For the runners' machines: cmake --install BUILD --component host
set(for_hosts COMPONENT host EXCLUDE_FROM_ALL)
install(TARGETS runnerwatch-host ${for_hosts})
install_unit(runnerwatch-host ${for_hosts})
install(FILES runnerwatch-host.timer DESTINATION lib/systemd/system ${for_hosts})
install(FILES ${PROJECT_SOURCE_DIR}/docs/runnerwatch-host.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 ${for_hosts})

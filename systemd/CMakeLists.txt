# The prefix is known only at install time, since `cmake --install --prefix` can change it.
install(CODE "
  set(bindir \"${CMAKE_INSTALL_BINDIR}\")
  cmake_path(ABSOLUTE_PATH bindir BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
  file(READ \"${CMAKE_CURRENT_SOURCE_DIR}/runnerwatch.service\" unit)
  string(REPLACE \"ExecStart=runnerwatch\" \"ExecStart=\${bindir}/runnerwatch\" unit \"\${unit}\")
  file(WRITE \"${CMAKE_CURRENT_BINARY_DIR}/runnerwatch.service\" \"\${unit}\")
")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/runnerwatch.service DESTINATION lib/systemd/system)

test_program(scenario-tests scenario accuracy browser chaos loopback scale showcase)

add_test(NAME "package: lintian finds no error"
         COMMAND sh -c "lintian --fail-on error \"$(\"$0\" \"$1\" \"$1\")\"" ${PROJECT_SOURCE_DIR}/systemd/make-deb ${PROJECT_BINARY_DIR})
add_test(NAME "package: lintian finds no error in runnerwatch-host's"
         COMMAND sh -c "lintian --fail-on error \"$(\"$0\" --host \"$1\" \"$1\")\"" ${PROJECT_SOURCE_DIR}/systemd/make-deb ${PROJECT_BINARY_DIR})
add_test(NAME "package: runnerwatch-host needs no shared library"
         COMMAND sh -c "readelf -d \"$0\" | awk '/FLAGS/ { read = 1 } /NEEDED/ { needs = 1 } END { exit needs || !read }'" $<TARGET_FILE:runnerwatch-host>)

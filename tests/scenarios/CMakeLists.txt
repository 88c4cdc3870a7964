test_program(scenario-tests scenario accuracy chaos loopback report scale)

add_test(NAME "package: lintian finds no error"
         COMMAND sh -c "lintian --fail-on error \"$(\"$0\" \"$1\" \"$1\")\"" ${PROJECT_SOURCE_DIR}/systemd/make-deb ${PROJECT_BINARY_DIR})

test_program(scenario-tests scenario accuracy loopback scale)

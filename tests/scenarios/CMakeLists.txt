test_program(scenario-tests scenario virtual_time)

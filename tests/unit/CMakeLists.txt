test_program(unit-tests unit config store web crashes real_failures)

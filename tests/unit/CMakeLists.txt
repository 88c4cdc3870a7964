test_program(unit-tests unit sanitized-net config store web crashes real_failures)

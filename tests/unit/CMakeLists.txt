test_program(unit-tests unit config store web crashes blame)

test_program(unit-tests unit config web loopback)

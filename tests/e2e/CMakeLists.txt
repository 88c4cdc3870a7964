test_program(e2e-tests e2e crashes)
add_dependencies(e2e-tests runnerwatch runnerwatch-demo)

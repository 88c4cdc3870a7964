test_program(e2e-tests e2e config crashes SQLiteCpp)
add_dependencies(e2e-tests runnerwatch sanitized-runnerwatch runnerwatch-demo runnerwatch-host)

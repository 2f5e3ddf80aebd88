stepwell_add_tests(command RUNS_COMMAND LINK stepwell_test_support stepwell_cli)
if(STEPWELL_MPI)
    target_compile_definitions(test_command PRIVATE STEPWELL_MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()

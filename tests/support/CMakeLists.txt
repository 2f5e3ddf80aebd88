# Runs the real command for other suites, which declare RUNS_COMMAND.
stepwell_add_module(test_support OPTIMISE 0 LINK fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(stepwell_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(stepwell_test_support PRIVATE STEPWELL_COMMAND_PATH="${STEPWELL_COMMAND_PATH}")

# A third face: it has no terminal, files, Qt or threads.
stepwell_add_tests(api LINK stepwell_api SOURCES "${PROJECT_SOURCE_DIR}/src/platform/no_threads.cpp")
target_compile_options(test_api PRIVATE -O0)

add_test(NAME api.layers COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/layers.py")
set_tests_properties(api.layers PROPERTIES LABELS api)

add_executable(student_program student/main.cpp)
target_link_libraries(student_program PRIVATE stepwell_warnings)
target_compile_features(student_program PRIVATE cxx_std_20)
target_compile_options(student_program PRIVATE $<$<CONFIG:Release>:-O1>)

stepwell_add_tests(identify RUNS_COMMAND LINK stepwell_test_support)
add_dependencies(test_identify student_program)
target_compile_definitions(test_identify PRIVATE STEPWELL_STUDENT_PATH="$<TARGET_FILE:student_program>")

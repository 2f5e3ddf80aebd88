stepwell_add_tests(fuzz LINK stepwell_model EXCLUDE "^entry\\.cpp$")

# Only scripts/fuzz builds this: it takes Clang's libFuzzer.
add_executable(stepwell_fuzzer EXCLUDE_FROM_ALL entry.cpp targets.cpp)
target_link_libraries(stepwell_fuzzer PRIVATE stepwell_model)
target_link_options(stepwell_fuzzer PRIVATE -fsanitize=fuzzer)

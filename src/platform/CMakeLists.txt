# A build that can't have threads takes no_threads.cpp for threads.cpp, as tests/api does.
stepwell_add_module(platform OPTIMISE 0 EXCLUDE ^no_threads ^huge_pages LINK fmt::fmt)
target_link_libraries(stepwell_platform PRIVATE TBB::tbb)
set_source_files_properties(threads.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

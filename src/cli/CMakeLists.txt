stepwell_add_module(cli LINK
    stepwell_report
    CLI11::CLI11
    $<TARGET_NAME_IF_EXISTS:stepwell_export>
    $<TARGET_NAME_IF_EXISTS:stepwell_draw>
    $<TARGET_NAME_IF_EXISTS:stepwell_viewer>
    $<$<BOOL:${STEPWELL_MPI}>:MPI::MPI_CXX>)
set_source_files_properties(parse.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS -O0) # CLI11 takes a third of the time to compile, and parsing still takes under 1 ms

stepwell_add_module(cli OPTIMISE 0 LINK
    stepwell_report
    CLI11::CLI11
    $<TARGET_NAME_IF_EXISTS:stepwell_export>
    $<TARGET_NAME_IF_EXISTS:stepwell_draw>
    $<TARGET_NAME_IF_EXISTS:stepwell_viewer>
    $<$<BOOL:${STEPWELL_MPI}>:MPI::MPI_CXX>)

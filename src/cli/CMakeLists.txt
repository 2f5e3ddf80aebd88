stepwell_add_module(cli OPTIMISE 0 EXCLUDE ^qt_loader LINK
    stepwell_report
    CLI11::CLI11
    $<TARGET_NAME_IF_EXISTS:stepwell_export>
    $<TARGET_NAME_IF_EXISTS:stepwell_draw>
    $<TARGET_NAME_IF_EXISTS:stepwell_viewer>
    $<TARGET_NAME_IF_EXISTS:stepwell_viewer_qt>
    $<$<BOOL:${STEPWELL_MPI}>:MPI::MPI_CXX>)

# Everything is painted on a Canvas, and builds anywhere. qt/ holds the canvas of windows and PNG files.
stepwell_add_module(draw OPTIMISE 1 EXCLUDE ^qt/ LINK stepwell_analysis fmt::fmt)
if(STEPWELL_QT)
    stepwell_add_module(draw_qt OPTIMISE 1 EXCLUDE "^[^/]*$" ^paint/ LINK stepwell_draw Qt6::Gui)
    stepwell_embed(stepwell_draw_qt fonts "${STEPWELL_FONT}")
    set_target_properties(stepwell_draw_qt PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(stepwell_draw INTERFACE $<LINK_ONLY:stepwell_draw_qt>)
endif()

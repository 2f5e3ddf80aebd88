# What is shown, and how it is painted, is plain C++ in core/. Only qt/ has widgets.
stepwell_add_module(viewer OPTIMISE 0 EXCLUDE ^qt/ LINK stepwell_report)
if(STEPWELL_QT)
    stepwell_add_module(viewer_qt OPTIMISE 0 EXCLUDE ^core/ LINK stepwell_viewer stepwell_draw_qt Qt6::Widgets)
    set_target_properties(stepwell_viewer_qt PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

# What is shown, and how it is painted, is plain C++ in core/. Only qt/ has widgets.
if(STEPWELL_QT)
    stepwell_add_module(viewer OPTIMISE 0 LINK stepwell_report Qt6::Widgets)
else()
    stepwell_add_module(viewer OPTIMISE 0 EXCLUDE ^qt/ LINK stepwell_report)
endif()

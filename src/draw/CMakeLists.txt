# Everything is painted on a Canvas, and builds anywhere. qt/ holds the canvas of windows and PNG files.
if(STEPWELL_QT)
    stepwell_add_module(draw OPTIMISE 1 LINK stepwell_model fmt::fmt Qt6::Gui)
    stepwell_embed(stepwell_draw fonts "${STEPWELL_FONT}")
else()
    stepwell_add_module(draw OPTIMISE 1 EXCLUDE ^qt/ LINK stepwell_model fmt::fmt)
endif()

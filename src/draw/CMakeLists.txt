# Figures and scenes are plain data and build anywhere. Only qt/ paints them.
if(STEPWELL_QT)
    stepwell_add_module(draw OPTIMISE 1 LINK stepwell_model fmt::fmt Qt6::Gui Qt6::Svg)
    stepwell_embed(stepwell_draw fonts "${STEPWELL_FONT}")
else()
    stepwell_add_module(draw OPTIMISE 1 EXCLUDE ^qt/ LINK stepwell_model fmt::fmt)
endif()

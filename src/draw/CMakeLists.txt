# Figures and scenes are plain data and build anywhere. Only qt/ paints them.
if(STEPWELL_QT)
    file(GLOB painters CONFIGURE_DEPENDS qt/*.cpp)
    stepwell_add_module(draw LINK stepwell_model fmt::fmt Qt6::Gui Qt6::Svg SOURCES ${painters})
    stepwell_embed(stepwell_draw fonts "${STEPWELL_FONT}")
else()
    stepwell_add_module(draw LINK stepwell_model fmt::fmt)
endif()

stepwell_add_module(identify OPTIMISE 1 LINK stepwell_analysis)
target_include_directories(stepwell_identify SYSTEM PRIVATE "${STEPWELL_BOOST_HEADERS}")

file(GLOB mistakes CONFIGURE_DEPENDS mistakes/*.toml)
file(GLOB drag_mistakes CONFIGURE_DEPENDS mistakes/drag/*.toml)
stepwell_embed(stepwell_identify mistakes ${mistakes})
stepwell_embed(stepwell_identify drag_mistakes ${drag_mistakes})

stepwell_add_module(model OPTIMISE 1 LINK fmt::fmt PkgConfig::sleef)
target_link_libraries(stepwell_model PRIVATE tomlplusplus::tomlplusplus ICU::uc)
target_include_directories(stepwell_model SYSTEM PRIVATE "${STEPWELL_BOOST_HEADERS}")

file(GLOB scenarios CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/scenarios/*.toml")
stepwell_embed(stepwell_model scenarios ${scenarios})

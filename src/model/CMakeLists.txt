stepwell_add_module(model LINK fmt::fmt PkgConfig::sleef)
target_link_libraries(stepwell_model PRIVATE tomlplusplus::tomlplusplus)

file(GLOB scenarios CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/scenarios/*.toml")
stepwell_embed(stepwell_model scenarios ${scenarios})

stepwell_add_tests(model LINK stepwell_model EXCLUDE "^write_schema\\.cpp$")

# Build `schema` after changing src/model/load/keys.cpp.
add_executable(write_schema EXCLUDE_FROM_ALL write_schema.cpp)
target_link_libraries(write_schema PRIVATE stepwell_model)
add_custom_target(schema COMMAND write_schema > "${PROJECT_SOURCE_DIR}/docs/scenario.schema.json")

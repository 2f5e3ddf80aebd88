stepwell_add_module(analysis OPTIMISE 1 EXCLUDE ^identify/
    LINK stepwell_engine stepwell_model Eigen3::Eigen fmt::fmt stepwell_platform)
add_subdirectory(identify)

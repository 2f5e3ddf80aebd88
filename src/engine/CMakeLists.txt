stepwell_add_module(engine LINK stepwell_model stepwell::implicit fmt::fmt PkgConfig::sleef)

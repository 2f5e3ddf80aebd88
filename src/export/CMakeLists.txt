stepwell_add_module(export LINK stepwell_engine fmt::fmt)

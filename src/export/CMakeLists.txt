stepwell_add_module(export OPTIMISE 0 LINK stepwell_engine fmt::fmt)

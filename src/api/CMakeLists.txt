stepwell_add_module(api OPTIMISE 0 LINK stepwell_analysis stepwell_identify)

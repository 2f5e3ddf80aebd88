stepwell_add_module(report OPTIMISE 1 LINK stepwell_analysis fmt::fmt nlohmann_json::nlohmann_json)

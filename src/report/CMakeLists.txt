stepwell_add_module(report LINK stepwell_analysis fmt::fmt nlohmann_json::nlohmann_json)

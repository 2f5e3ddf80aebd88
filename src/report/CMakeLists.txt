# Runs spend time on rows and on long JSON, but none on pages or on arranging files.
stepwell_add_module(report_data OPTIMISE 1 EXCLUDE ^text/ ^files/ LINK stepwell_api nlohmann_json::nlohmann_json)
stepwell_add_module(report OPTIMISE 0 EXCLUDE "^[^/]*$" ^json/ LINK stepwell_report_data stepwell_draw)

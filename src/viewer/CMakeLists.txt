# What is shown, and when, is plain C++ in core/. Only qt/ has pixels and widgets.
stepwell_add_module(viewer OPTIMISE 0 LINK stepwell_report Qt6::Widgets)

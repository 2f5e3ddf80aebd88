# What is shown, and when, is plain C++. Only qt/ has pixels and widgets.
file(GLOB widgets CONFIGURE_DEPENDS qt/*.cpp)
stepwell_add_module(viewer LINK stepwell_draw stepwell_analysis stepwell_report Qt6::Widgets SOURCES ${widgets})

// Pieces of C++ text.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace stepwell::exporter {

/// The user's text on one line, fit to follow `//`: nothing in it can end the comment or extend it.
std::string comment_text(std::string_view text);

/// A string literal, quotes included.
std::string string_literal(std::string_view text);

/// A floating-point literal that reads back to the same double, or to the nearest float.
std::string number_literal(double value, bool single);

/// "{1.0, 2.5}", in double.
std::string number_list(std::span<const double> values);

/// Indents each line at least as far as the blocks around it ask, as an expression doesn't know where it
/// stands.
std::string indented(std::string_view source);

/// Breaks long lines of code and of comments at spaces.
std::string wrapped(std::string_view source);

} // namespace stepwell::exporter

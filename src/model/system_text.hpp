// What text needs from ICU and the C++ library, with `display_width` and `lower_case` of text.hpp. The page
// has neither, and takes web/system_text.cpp for system_text.cpp.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stepwell::model {

/// From UTF-8, UTF-16 or Windows-1252. A byte-order mark is kept.
std::string to_utf8(std::string_view bytes);

/// The whole text as `std::from_chars` reads it, so "inf" and "nan" too.
std::optional<double> to_double(std::string_view text);

} // namespace stepwell::model

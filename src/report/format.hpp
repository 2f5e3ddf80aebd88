// Numbers and users' text, for people to read. Nothing here depends on the locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace stepwell::report {

/// To `digits` significant digits, without trailing zeros: "104.109", "1.5e-12", "inf", "nan".
std::string number(double value, int digits = 6);
/// The shortest text that reads back to the same bits.
std::string exact_number(double value);
/// "104.109 px", or just the number if the unit is empty.
std::string quantity(double value, std::string_view unit, int digits = 6);
/// Seconds with a fitting prefix: "16.7 ms", "2.5 us", "371 s".
std::string seconds(double value, int digits = 3);
/// "1,000,000".
std::string count(std::uint64_t value);
/// "1 step", "1,000 steps".
std::string counted(std::uint64_t value, std::string_view noun);

/// With control characters (but for line feeds and tabs) and invalid UTF-8 replaced by escapes such as \x1b.
std::string printable(std::string_view text);
/// The same on one line: line feeds and tabs become spaces.
std::string one_line(std::string_view text);
/// One line that Markdown shows as typed, in a table too.
std::string markdown_text(std::string_view text);

} // namespace stepwell::report

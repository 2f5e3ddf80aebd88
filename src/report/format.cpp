#include "report/format.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::report {
namespace {

/// C0 and C1 controls, and the marks that reorder text.
bool steers_terminal(char32_t code) {
    return (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7F && code <= 0x9F) ||
           (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

} // namespace

std::string number(double value, int digits) {
    if (std::isnan(value))
        return "nan";
    if (value == 0)
        return "0";
    std::string text = fmt::format("{:.{}g}", value, digits);
    const std::size_t e = text.find('e');
    if (e == std::string::npos)
        return text;
    const int exponent = std::stoi(text.substr(e + 1));
    if (exponent >= 0 && exponent < 7)
        return fmt::format("{:.0f}", value); // 2624 reads better than 2.62e3
    return fmt::format("{}e{}", text.substr(0, e), exponent);
}

std::string exact_number(double value) {
    return std::isnan(value) ? "nan" : fmt::format("{}", value);
}

std::string quantity(double value, std::string_view unit, int digits) {
    return unit.empty() ? number(value, digits) : fmt::format("{} {}", number(value, digits), unit);
}

std::string seconds(double value, int digits) {
    const double size = std::abs(value);
    if (size < 1e-9 || !(size < 0.1))
        return quantity(value, "s", digits);
    if (size < 1e-6)
        return quantity(value * 1e9, "ns", digits);
    return size < 1e-3 ? quantity(value * 1e6, "us", digits) : quantity(value * 1e3, "ms", digits);
}

std::string count(std::uint64_t value) {
    std::string text = std::to_string(value);
    for (std::size_t end = text.size(); end > 3; end -= 3)
        text.insert(end - 3, 1, ',');
    return text;
}

std::string counted(std::uint64_t value, std::string_view noun) {
    return fmt::format("{} {}{}", count(value), noun, value == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; }))
        return std::string(text);
    std::string shown;
    while (!text.empty()) {
        const auto [code, bytes] = model::character_at(text, 0);
        if (bytes == 1 && (code >= 0x80 || steers_terminal(code)))
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        else if (steers_terminal(code))
            shown += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
        else
            shown += text.substr(0, bytes);
        text.remove_prefix(bytes);
    }
    return shown;
}

std::string one_line(std::string_view text) {
    std::string line = printable(text);
    std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
    return line;
}

std::string markdown_text(std::string_view text) {
    constexpr std::string_view markup = "\\`*_[]<>|#&~$!";
    std::string escaped;
    for (const char c : one_line(text)) {
        if (markup.find(c) != std::string_view::npos)
            escaped += '\\';
        escaped += c;
    }
    return escaped;
}

} // namespace stepwell::report

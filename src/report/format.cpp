#include "report/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace stepwell::report {
namespace {

struct Decoded {
    char32_t code = 0;
    std::size_t bytes = 0; ///< 0 if the text doesn't start with valid UTF-8
};

Decoded decode_first(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80)
        return {.code = lead, .bytes = 1};
    const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
    if (bytes < 2 || bytes > 4 || bytes > text.size())
        return {};
    char32_t code = lead & (0x7FU >> bytes);
    for (const char c : text.substr(1, bytes - 1)) {
        const auto next = static_cast<unsigned char>(c);
        if ((next & 0xC0U) != 0x80)
            return {};
        code = code << 6U | (next & 0x3FU);
    }
    constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < least[bytes] || code > 0x10FFFF || surrogate)
        return {};
    return {.code = code, .bytes = bytes};
}

struct CodeRange {
    char32_t first;
    char32_t last;
};

bool in_any(char32_t code, std::initializer_list<CodeRange> ranges) {
    return std::ranges::any_of(ranges, [code](CodeRange r) { return code >= r.first && code <= r.last; });
}

/// C0 and C1 controls, and the marks that reorder text.
bool steers_terminal(char32_t code) {
    return in_any(code, {{0, 8}, {0x0B, 0x1F}, {0x7F, 0x9F}, {0x202A, 0x202E}, {0x2066, 0x2069}});
}

std::size_t cells_of(char32_t code) {
    if (in_any(code, {{0x300, 0x36F}, {0x200B, 0x200F}, {0x20D0, 0x20FF}, {0xFE00, 0xFE0F}}))
        return 0;
    const bool wide = in_any(code, {{0x1100, 0x115F},
                                    {0x2E80, 0xA4CF},
                                    {0xAC00, 0xD7A3},
                                    {0xF900, 0xFAFF},
                                    {0xFF00, 0xFF60},
                                    {0x1F300, 0x1FAFF},
                                    {0x20000, 0x3FFFD}});
    return wide ? 2 : 1;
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
    std::string shown;
    while (!text.empty()) {
        const auto [code, bytes] = decode_first(text);
        if (bytes == 0 || (bytes == 1 && steers_terminal(code)))
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        else if (steers_terminal(code))
            shown += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
        else
            shown += text.substr(0, bytes);
        text.remove_prefix(std::max<std::size_t>(bytes, 1));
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

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        const auto [code, bytes] = decode_first(text);
        width += cells_of(code);
        text.remove_prefix(std::max<std::size_t>(bytes, 1));
    }
    return width;
}

} // namespace stepwell::report

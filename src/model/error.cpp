#include "model/error.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

namespace stepwell::model {

std::string printable(std::string_view text) {
    std::string shown;
    for (std::size_t i = 0; i < text.size();) {
        const auto [code, size] = character_at(text, i);
        const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
        if (code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders)
            shown += code == '\n' ? "\\n" : fmt::format("\\u{:04X}", static_cast<std::uint32_t>(code));
        else
            append_utf8(shown, code);
        i += size;
    }
    return shown;
}

std::string in_quotes(std::string_view text) {
    const std::size_t end = skip_characters(text, 60);
    const char mark = text.find('\'') < end ? '"' : '\'';
    return fmt::format("{0}{1}{2}{0}", mark, printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

} // namespace stepwell::model

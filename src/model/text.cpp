#include "model/text.hpp"

#include "model/system_text.hpp"

#include <fmt/format.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace stepwell::model {

Character character_at(std::string_view text, std::size_t offset) {
    if (offset >= text.size())
        return {};
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&text[offset]); // NOLINT(*-reinterpret-cast)
    const auto available =
        static_cast<std::int32_t>(std::min<std::size_t>(text.size() - offset, U8_MAX_LENGTH));
    std::int32_t size = 0;
    UChar32 code = 0;
    U8_NEXT(bytes, size, available, code);
    return code < 0 ? Character{U'\uFFFD', 1}
                    : Character{static_cast<char32_t>(code), static_cast<std::size_t>(size)};
}

void append_utf8(std::string& text, char32_t code) {
    std::array<std::uint8_t, U8_MAX_LENGTH> bytes{};
    std::size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, code);
    text.append(bytes.begin(), bytes.begin() + size);
}

std::size_t count_characters(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

std::size_t skip_characters(std::string_view text, std::size_t count) {
    std::size_t offset = 0;
    for (; count > 0 && offset < text.size(); --count)
        offset += character_at(text, offset).size;
    return offset;
}

char32_t plain_form(char32_t code) {
    if (code < 0x80)
        return code;
    if (code >= 0xFF01 && code <= 0xFF5E) // the full-width forms of East Asian keyboards
        return code - 0xFEE0;
    constexpr std::array<std::pair<std::u32string_view, char32_t>, 6> forms{{
        {U"\u00A0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000", ' '},
        {U"\u2010\u2011\u2012\u2013\u2014\u2212", '-'},
        {U"‘’‚′´ʼ", '\''},
        {U"“”„«»", '"'},
        {U"·×⋅∙∗", '*'},
        {U"÷⁄∕", '/'},
    }};
    for (const auto& [typographic, plain] : forms)
        if (typographic.find(code) != std::u32string_view::npos)
            return plain;
    return code;
}

bool is_invisible(char32_t code) {
    return code == 0xAD || (code >= 0x200B && code <= 0x200F) || code == 0x2060 || code == 0xFEFF;
}

std::string plain_text(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; }))
        return std::string(text);
    std::string plain;
    for (std::size_t i = 0; i < text.size();) {
        const Character character = character_at(text, i);
        if (!is_invisible(character.code))
            append_utf8(plain, plain_form(character.code));
        i += character.size;
    }
    return plain;
}

char from_superscript(char32_t code) {
    const std::size_t index = std::u32string_view(U"⁰¹²³⁴⁵⁶⁷⁸⁹⁻").find(code);
    return index == std::u32string_view::npos ? '\0' : "0123456789-"[index];
}

bool is_letter(char32_t code) {
    if (code < 0x80)
        return code == '_' || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
    // Whole blocks of scripts, with subscripts and letter-like symbols, but no punctuation or operators.
    constexpr std::array<std::pair<char32_t, char32_t>, 7> blocks{{
        {0xB5, 0xB5},
        {0xC0, 0x2AF},
        {0x300, 0x1FFF},
        {0x2080, 0x2089},
        {0x2090, 0x209C},
        {0x210A, 0x214F},
        {0x3040, 0xD7FF},
    }};
    return plain_form(code) == code && std::ranges::any_of(blocks, [&](auto block) {
               return code >= block.first && code <= block.second;
           });
}

bool is_name(std::string_view text) {
    for (std::size_t i = 0; i < text.size();) {
        const Character character = character_at(text, i);
        if (!is_letter(character.code) && (i == 0 || !is_digit(character.code)))
            return false;
        i += character.size;
    }
    return !text.empty();
}

std::string canonical_name(std::string_view name) {
    std::string canonical;
    for (std::size_t i = 0; i < name.size();) {
        const Character character = character_at(name, i);
        const std::size_t twin = std::u32string_view(U"\u00B5\u2126").find(character.code);
        append_utf8(canonical, twin == std::u32string_view::npos ? character.code : U"\u03BC\u03A9"[twin]);
        i += character.size;
    }
    return canonical;
}

std::string typed_name(std::string_view text) {
    return canonical_name(trim(plain_text(text)));
}

std::string_view trim(std::string_view text) {
    while (!text.empty() && is_space(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && is_space(text.back()))
        text.remove_suffix(1);
    return text;
}

std::string keyword_form(std::string_view text) {
    std::string keyword = lower_case(trim(plain_text(text)));
    std::ranges::replace(keyword, '_', '-');
    return keyword;
}

std::string list_of(const std::vector<std::string_view>& words, std::string_view conjunction) {
    std::string list;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i > 0)
            list += i + 1 < words.size() ? ", " : fmt::format(" {} ", conjunction);
        list += words[i];
    }
    return list;
}

std::optional<double> to_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    const std::optional<double> value = to_double(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

} // namespace stepwell::model

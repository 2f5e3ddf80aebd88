#include "model/text.hpp"

#include "model/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <system_error>

namespace stepwell::model {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit_at = [&](std::size_t i) -> char32_t {
        const auto first = static_cast<unsigned char>(bytes[i]);
        const auto second = static_cast<unsigned char>(bytes[i + 1]);
        return big_endian ? (first << 8) | second : (second << 8) | first;
    };
    std::string text;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
        char32_t code = unit_at(i);
        if ((code & 0xFC00) == 0xD800 && i + 3 < bytes.size() && (unit_at(i + 2) & 0xFC00) == 0xDC00) {
            code = 0x10000 + ((code & 0x3FF) << 10) + (unit_at(i + 2) & 0x3FF);
            i += 2;
        }
        append_utf8(text, (code & ~0x7FFU) == 0xD800 ? replacement_character : code);
    }
    return text;
}

char32_t from_windows_1252(unsigned char byte) {
    constexpr std::u32string_view high = U"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    return byte >= 0x80 && byte < 0xA0 ? high[byte - 0x80] : byte;
}

/// A byte that isn't part of a UTF-8 character is read as Windows-1252, which older editors save.
std::string from_8_bit(std::string_view bytes) {
    std::string text;
    text.reserve(bytes.size());
    for (std::size_t i = 0; i < bytes.size();) {
        const auto byte = static_cast<unsigned char>(bytes[i]);
        if (byte < 0x80) {
            text += bytes[i++];
            continue;
        }
        const Character character = character_at(bytes, i);
        append_utf8(text, character.size == 1 ? from_windows_1252(byte) : character.code);
        i += character.size;
    }
    return text;
}

std::string with_plain_line_ends(std::string text) {
    std::size_t size = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\r') {
            text[size++] = text[i];
        } else if (text[i + 1] != '\n') {
            text[size++] = '\n';
        }
    }
    text.resize(size);
    return text;
}

} // namespace

std::string read_stream(std::istream& stream, const std::string& name, std::size_t limit_mib) {
    std::string bytes;
    std::array<char, 1 << 16> buffer{};
    while (stream) {
        stream.read(buffer.data(), buffer.size());
        bytes.append(buffer.data(), static_cast<std::size_t>(stream.gcount()));
        if (bytes.size() > (limit_mib << 20)) {
            throw InputError(
                fmt::format("{} is larger than the limit of {} MiB", printable(name), limit_mib));
        }
    }
    if (stream.bad()) {
        throw InputError(fmt::format("cannot read {}", printable(name)));
    }
    return bytes;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit_mib) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        throw InputError(fmt::format("cannot read {}: it is a folder", printable(path.string())));
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        const std::string reason = std::generic_category().message(errno);
        throw InputError(fmt::format("cannot read {}: {}", printable(path.string()), reason));
    }
    return read_stream(file, path.string(), limit_mib);
}

std::string decode(std::string_view bytes) {
    // Without a byte-order mark, UTF-16 shows by the zero half of its first character.
    const bool paired = bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0);
    const bool big_endian = bytes.starts_with("\xFE\xFF") || (paired && bytes[0] == 0);
    const bool wide = big_endian || paired || bytes.starts_with("\xFF\xFE");
    std::string text = wide ? from_utf16(bytes, big_endian) : from_8_bit(bytes);
    if (text.starts_with("\uFEFF")) {
        text.erase(0, 3);
    }
    if (text.ends_with('\x1A')) { // the end-of-file mark of DOS
        text.pop_back();
    }
    return with_plain_line_ends(std::move(text));
}

Character character_at(std::string_view text, std::size_t offset) {
    if (offset >= text.size()) {
        return {};
    }
    const auto lead = static_cast<unsigned char>(text[offset]);
    if (lead < 0x80) {
        return {lead, 1};
    }
    const auto size = static_cast<std::size_t>(std::countl_one(lead));
    if (size < 2 || size > 4 || offset + size > text.size()) {
        return {replacement_character, 1};
    }
    char32_t code = lead & (0x7FU >> size);
    for (const char next : text.substr(offset + 1, size - 1)) {
        if ((next & 0xC0) != 0x80) {
            return {replacement_character, 1};
        }
        code = (code << 6) | (next & 0x3F);
    }
    constexpr std::array<char32_t, 3> smallest{0x80, 0x800, 0x10000};
    const bool valid = code >= smallest[size - 2] && code <= 0x10FFFF && (code & ~0x7FFU) != 0xD800;
    return valid ? Character{code, size} : Character{replacement_character, 1};
}

void append_utf8(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const int more = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
    text += static_cast<char>((0xFF80U >> more) | (code >> (6 * more)));
    for (int i = more - 1; i >= 0; --i) {
        text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
    }
}

std::size_t count_characters(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

char32_t plain_form(char32_t code) {
    if (code < 0x80) {
        return code;
    }
    if (code >= 0xFF01 && code <= 0xFF5E) { // the full-width forms of East Asian keyboards
        return code - 0xFEE0;
    }
    constexpr std::array<std::pair<std::u32string_view, char32_t>, 6> forms{{
        {U"\u00A0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000", ' '},
        {U"\u2010\u2011\u2012\u2013\u2014\u2212", '-'},
        {U"‘’‚′´ʼ", '\''},
        {U"“”„«»", '"'},
        {U"·×⋅∙∗", '*'},
        {U"÷⁄∕", '/'},
    }};
    for (const auto& [typographic, plain] : forms) {
        if (typographic.find(code) != std::u32string_view::npos) {
            return plain;
        }
    }
    return code;
}

bool is_invisible(char32_t code) {
    return code == 0xAD || (code >= 0x200B && code <= 0x200F) || code == 0x2060 || code == 0xFEFF;
}

std::string plain_text(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size();) {
        const Character character = character_at(text, i);
        if (!is_invisible(character.code)) {
            append_utf8(plain, plain_form(character.code));
        }
        i += character.size;
    }
    return plain;
}

char from_superscript(char32_t code) {
    const std::size_t index = std::u32string_view(U"⁰¹²³⁴⁵⁶⁷⁸⁹⁻").find(code);
    return index == std::u32string_view::npos ? '\0' : "0123456789-"[index];
}

bool is_letter(char32_t code) {
    if (code < 0x80) {
        return code == '_' || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
    }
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
        if (!is_letter(character.code) && (i == 0 || !is_digit(character.code))) {
            return false;
        }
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
    while (!text.empty() && is_space(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_space(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
    }
    return lower;
}

std::string keyword_form(std::string_view text) {
    std::string keyword = lower_case(trim(plain_text(text)));
    std::ranges::replace(keyword, '_', '-');
    return keyword;
}

std::string list_of(const std::vector<std::string_view>& words, std::string_view conjunction) {
    std::string list;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i > 0) {
            list += i + 1 < words.size() ? ", " : fmt::format(" {} ", conjunction);
        }
        list += words[i];
    }
    return list;
}

std::optional<double> to_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    double value = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool whole = error == std::errc{} && stop == text.data() + text.size();
    return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

} // namespace stepwell::model

#include "model/text.hpp"

#include "model/error.hpp"

#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <system_error>

namespace stepwell::model {
namespace {

/// ICU's statistical detector is no use here: it takes short headers such as "t;T (°C)" for other encodings.
const char* encoding_of(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    const char* marked =
        ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()), nullptr, &status);
    if (marked == nullptr && bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) {
        return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
    }
    return marked != nullptr ? marked : "UTF-8";
}

/// ICU's callback for bytes that don't fit the encoding. `context` is the converter to read them with.
void convert_strays(const void* context, UConverterToUnicodeArgs* output, const char* bytes,
                    std::int32_t size, UConverterCallbackReason reason, UErrorCode* status) {
    if (reason <= UCNV_IRREGULAR) {
        *status = U_ZERO_ERROR;
        const icu::UnicodeString text(
            bytes, size, static_cast<const icu::LocalUConverterPointer*>(context)->getAlias(), *status);
        ucnv_cbToUWriteUChars(output, text.getBuffer(), text.length(), 0, status);
    }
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
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer unicode(ucnv_open(encoding_of(bytes), &status));
    const icu::LocalUConverterPointer legacy(ucnv_open("windows-1252", &status));
    ucnv_setToUCallBack(unicode.getAlias(), convert_strays, &legacy, nullptr, nullptr, &status);
    std::string text;
    icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), unicode.getAlias(), status)
        .toUTF8String(text);
    if (U_FAILURE(status) != 0) {
        throw std::runtime_error(fmt::format("cannot decode text: {}", u_errorName(status)));
    }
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
    if (code < 0x80) {
        text += static_cast<char>(code);
    } else {
        icu::UnicodeString(static_cast<UChar32>(code)).toUTF8String(text);
    }
}

std::size_t count_characters(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    for (std::size_t i = 0; i < text.size(); i += character_at(text, i).size) {
        const auto code = static_cast<UChar32>(character_at(text, i).code);
        const std::int32_t kind = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
        if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) == 0) {
            width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
        }
    }
    return width;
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
    if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) {
        return std::string(text);
    }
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
    std::string lower;
    icu::StringByteSink sink(&lower);
    UErrorCode status = U_ZERO_ERROR;
    icu::CaseMap::utf8Fold(U_FOLD_CASE_DEFAULT, {text.data(), static_cast<std::int32_t>(text.size())}, sink,
                           nullptr, status);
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

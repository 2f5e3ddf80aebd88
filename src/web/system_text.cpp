// model/system_text.hpp, by the browser's own knowledge of Unicode.
#include "model/system_text.hpp"

#include "model/text.hpp"
#include "web/js.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>

namespace stepwell::model {
namespace {

using emscripten::val;

std::string decoded(std::string_view bytes, const char* encoding) {
    const val decoder = val::global("TextDecoder").new_(val(encoding), web::object({{"ignoreBOM", true}}));
    return decoder.call<std::string>("decode", emscripten::typed_memory_view(bytes.size(), bytes.data()));
}

} // namespace

std::string to_utf8(std::string_view bytes) {
    const bool has_zero_half = bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0);
    if (has_zero_half || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
        return decoded(bytes, bytes[0] == 0 || bytes.starts_with("\xFE\xFF") ? "utf-16be" : "utf-16le");
    std::string text;
    for (std::size_t i = 0; i < bytes.size();) {
        const auto [code, size] = character_at(bytes, i);
        if (code == U'\uFFFD' && size == 1)
            text += decoded(bytes.substr(i, 1), "windows-1252");
        else
            text += bytes.substr(i, size);
        i += size;
    }
    return text;
}

std::size_t display_width(std::string_view text) {
    return count_characters(text); // the browser lays tables out
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    if (std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; })) // by way of capitals, ß is ss
        return val(lower).call<val>("toUpperCase").call<std::string>("toLowerCase");
    std::ranges::transform(lower, lower.begin(),
                           [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; });
    return lower;
}

std::optional<double> to_double(std::string_view text) {
    double value = 0;
    const auto [stop, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && stop == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

} // namespace stepwell::model

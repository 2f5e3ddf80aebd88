#include "model/system_text.hpp"

#include "model/text.hpp"

#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/unistr.h>

#include <charconv>

namespace stepwell::model {
namespace {

/// By its byte-order mark, or the zero half of a first character. ICU's statistical detector takes English
/// prose in UTF-8 with one µ for Latin-1, and a short table in Windows-1252 for UTF-16.
const char* encoding_of(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    const char* marked =
        ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()), nullptr, &status);
    if (marked == nullptr && bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0))
        return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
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

} // namespace

std::string to_utf8(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer unicode(ucnv_open(encoding_of(bytes), &status));
    const icu::LocalUConverterPointer legacy(ucnv_open("windows-1252", &status));
    ucnv_setToUCallBack(unicode.getAlias(), convert_strays, &legacy, nullptr, nullptr, &status);
    std::string text;
    icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), unicode.getAlias(), status)
        .toUTF8String(text);
    if (U_FAILURE(status) != 0)
        throw std::runtime_error(fmt::format("cannot decode text: {}", u_errorName(status)));
    return text;
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    for (std::size_t i = 0; i < text.size(); i += character_at(text, i).size) {
        const auto code = static_cast<UChar32>(character_at(text, i).code);
        const std::int32_t kind = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
        if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) == 0)
            width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
    }
    return width;
}

std::string lower_case(std::string_view text) {
    std::string lower;
    icu::StringByteSink sink(&lower);
    UErrorCode status = U_ZERO_ERROR;
    icu::CaseMap::utf8Fold(U_FOLD_CASE_DEFAULT, {text.data(), static_cast<std::int32_t>(text.size())}, sink,
                           nullptr, status);
    return lower;
}

std::optional<double> to_double(std::string_view text) {
    double value = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && stop == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

} // namespace stepwell::model

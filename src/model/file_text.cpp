#include "model/file_text.hpp"

#include "model/error.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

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
    if (stream.bad())
        throw InputError(fmt::format("cannot read {}", printable(name)));
    return bytes;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit_mib) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
        throw InputError(fmt::format("cannot read {}: it is a folder", printable(path.string())));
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
    if (U_FAILURE(status) != 0)
        throw std::runtime_error(fmt::format("cannot decode text: {}", u_errorName(status)));
    if (text.starts_with("\uFEFF"))
        text.erase(0, 3);
    if (text.ends_with('\x1A')) // the end-of-file mark of DOS
        text.pop_back();
    boost::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    return text;
}

} // namespace stepwell::model

#include "model/file_text.hpp"

#include "model/error.hpp"
#include "model/system_text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

namespace stepwell::model {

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
    std::string text = to_utf8(bytes);
    if (text.starts_with("\uFEFF"))
        text.erase(0, 3);
    if (text.ends_with('\x1A')) // the end-of-file mark of DOS
        text.pop_back();
    boost::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    return text;
}

} // namespace stepwell::model

// From a file to its text.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>

namespace stepwell::model {

/// All of a stream or file. Throws InputError if it can't be read or holds more than `limit_mib` MiB.
std::string read_stream(std::istream& stream, const std::string& name, std::size_t limit_mib);
std::string read_file(const std::filesystem::path& path, std::size_t limit_mib);

/// UTF-8 with \n line ends and no byte-order mark, from UTF-8, UTF-16 or Windows-1252 with any line ends.
std::string decode(std::string_view bytes);

} // namespace stepwell::model

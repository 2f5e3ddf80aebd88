// Figures as files' bytes. No display is needed.
#pragma once

#include "draw/figure.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace stepwell::draw {

enum class Format : std::uint8_t { png, svg };

/// False in a build without Qt.
bool available();
/// In a build without Qt, throws model::InputError saying what is missing. Call it before any long work.
void require_available();

/// By the extension, in any letter case. Throws model::InputError for any but .png and .svg.
Format format_of(std::string_view path);
/// Throws model::InputError unless a picture of this size may be made (64 million pixels at most).
void check_size(std::int64_t width, std::int64_t height);

/// Call from the main thread. Throws as `require_available` and `check_size` do.
std::string render(const Figure& figure, Format format);

} // namespace stepwell::draw

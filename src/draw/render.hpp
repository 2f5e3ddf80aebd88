// Figures as files' bytes. No display is needed.
#pragma once

#include "draw/canvas.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace stepwell::draw {

enum class Format : std::uint8_t { png, svg };

/// Whether PNG can be written: false in a build without Qt.
bool available();

/// By the extension, in any letter case. Throws model::InputError for any but .png and .svg, and for .png in
/// a build without Qt. Call it before any long work.
Format format_of(std::string_view path);
/// Throws model::InputError unless a picture of this size may be made (64 million pixels at most).
void check_size(std::int64_t width, std::int64_t height);

/// The file's bytes for whatever `paint` draws. Call from the main thread. Throws as `check_size` does.
std::string render(int width, int height, Format format, const std::function<void(Canvas&)>& paint);
std::string render(const Figure& figure, Format format);

} // namespace stepwell::draw

// An image as text, for SVG to hold.
#pragma once

#include "draw/canvas.hpp"

#include <string>

namespace stepwell::draw {

/// "data:image/png;base64,...". Only runs of equal pixels and equal rows are compressed.
std::string png_url(const Image& image);

} // namespace stepwell::draw

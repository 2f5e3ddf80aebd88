// PNG files, painted by Qt. The caller needs none of its headers.
#pragma once

#include "draw/canvas.hpp"

#include <functional>
#include <string>

namespace stepwell::draw {

std::string paint_png(int width, int height, const std::function<void(Canvas&)>& paint);

} // namespace stepwell::draw

// Values on a grid as colours, with their key.
#pragma once

#include "draw/paint/axes.hpp"

namespace stepwell::draw {

/// The width of the key, in ems. It stands to the right of the axes.
inline constexpr double field_key_width = 7;

void paint_field(Canvas& canvas, const Field& field, const Axes& axes, double em, Color text);

} // namespace stepwell::draw

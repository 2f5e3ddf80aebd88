// Colours and dashes that people with any common colour blindness can tell apart.
#pragma once

#include "draw/figure.hpp"
#include "model/drawing.hpp"

#include <cstddef>
#include <span>
#include <string_view>

namespace stepwell::draw {

/// A method's own colour and dash, the same in every plot and pane. No two share a colour.
Style method_style(std::string_view method);
/// For the `variant`th run of one method (another step, another parameter); 0 is `method_style`.
Style method_style(std::string_view method, std::size_t variant);
/// `style`, unless it is that of a user's method and another has `taken` its colour: then the next that is
/// free.
Style apart_from(std::span<const Style> taken, Style style);
/// For series that aren't methods.
Style nth_style(std::size_t index);

/// The colours of a scale, from 0 to 1.
Color viridis(double fraction);

/// Mixed with this fraction of white.
Color lightened(Color color, double fraction);

inline Color with_alpha(Color color, std::uint8_t alpha) {
    return {color.red, color.green, color.blue, alpha};
}
/// This fraction of the way from one to the other.
Color mixed(Color from, Color to, double fraction);

inline Color color_of(model::Color color) {
    return {color.red, color.green, color.blue};
}

inline constexpr Style reference_style{.color = {176, 176, 176}};

} // namespace stepwell::draw

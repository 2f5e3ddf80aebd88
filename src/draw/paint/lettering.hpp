// Lines of text on a canvas.
#pragma once

#include "draw/canvas.hpp"

#include <string>
#include <string_view>

namespace stepwell::draw {

/// A place in a line of text, in fractions of its width and height.
namespace anchor {
inline constexpr Point top_left{0, 0};
inline constexpr Point top{0.5, 0};
inline constexpr Point left{0, 0.5};
inline constexpr Point middle{0.5, 0.5};
inline constexpr Point right{1, 0.5};
inline constexpr Point bottom_left{0, 1};
inline constexpr Point bottom{0.5, 1};
} // namespace anchor

/// Valid UTF-8 in which control characters, which XML forbids, have become spaces.
std::string plain_line(std::string_view text);

/// Text of one size and colour. A line is shortened with an ellipsis beyond `room` pixels.
struct Lettering {
    Canvas& canvas;
    double size; ///< in pixels
    Color color = ink;

    [[nodiscard]] double width(std::string_view text) const;
    /// With the place `side` of the line at `at`.
    void draw(Point at, Point side, std::string_view text, double room = 1e6) const;
    /// Turned to read upward, and centred on `at`.
    void draw_upward(Point at, std::string_view text, double room) const;
};

} // namespace stepwell::draw

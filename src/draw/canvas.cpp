#include "draw/canvas.hpp"

#include <algorithm>
#include <array>

namespace stepwell::draw {

Color themed(Color color, Theme theme) {
    if (theme == Theme::light)
        return color;
    // This shift takes HSL's lightness L to 1 - L. The levels are then narrowed, so that paper isn't quite
    // black.
    const auto [least, most] = std::minmax({color.red, color.green, color.blue});
    const int shift = 255 - least - most;
    const auto level = [shift](int light, int darkest) {
        return static_cast<std::uint8_t>(darkest + (light + shift) * (250 - darkest) / 255);
    };
    return {level(color.red, 22), level(color.green, 24), level(color.blue, 28), color.alpha};
}

std::span<const double> dash_pattern(Dash dash) {
    static constexpr std::array dashed{4.0, 2.0};
    static constexpr std::array dotted{1.0, 1.5};
    static constexpr std::array dash_dot{5.0, 1.5, 1.0, 1.5};
    switch (dash) {
    case Dash::dashed: return dashed;
    case Dash::dotted: return dotted;
    case Dash::dash_dot: return dash_dot;
    case Dash::solid: break;
    }
    return {};
}

} // namespace stepwell::draw

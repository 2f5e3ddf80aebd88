#include "draw/palette.hpp"

#include <algorithm>
#include <array>

namespace stepwell::draw {
namespace {

// Okabe and Ito's palette, with Paul Tol's wine for its yellow, which is faint on white.
constexpr Color vermilion{213, 94, 0};
constexpr Color blue{0, 114, 178};
constexpr Color green{0, 158, 115};
constexpr Color orange{230, 159, 0};
constexpr Color pink{204, 121, 167};
constexpr Color sky{86, 180, 233};
constexpr Color wine{136, 34, 85};
constexpr Color black{34, 34, 34};

constexpr std::array hues{blue, vermilion, green, orange, pink, sky, wine, black};
constexpr std::size_t dash_count = 4;

struct MethodStyle {
    std::string_view method;
    Style style;
};

// Methods that are often compared differ in colour, not only in dash.
constexpr auto method_styles = std::to_array<MethodStyle>({
    {"euler", {vermilion}},
    {"semi-implicit-euler", {orange}},
    {"verlet", {green}},
    {"leapfrog", {sky}},
    {"midpoint", {pink}},
    {"heun", {wine}},
    {"rk4", {blue}},
    {"dopri5", {black}},
    {"yoshida4", {pink, Dash::dashed}},
    {"pefrl", {wine, Dash::dashed}},
    {"blanes-moan4", {orange, Dash::dashed}},
    {"blanes-moan6", {vermilion, Dash::dashed}},
    {"kahan-li8", {black, Dash::dashed}},
    {"backward-euler", {blue, Dash::dashed}},
    {"implicit-midpoint", {sky, Dash::dashed}},
    {"rodas5p", {green, Dash::dashed}},
    {"bs3", {orange, Dash::dash_dot}},
    {"tsit5", {sky, Dash::dash_dot}},
    {"dop853", {vermilion, Dash::dash_dot}},
    {"rkn6", {pink, Dash::dash_dot}},
    {"rkn12", {wine, Dash::dash_dot}},
});

} // namespace

Color lightened(Color color, double fraction) {
    const auto mix = [fraction](std::uint8_t level) {
        return static_cast<std::uint8_t>(level + (255 - level) * fraction);
    };
    return {mix(color.red), mix(color.green), mix(color.blue)};
}

Style method_style(std::string_view method) {
    const auto* found = std::ranges::find(method_styles, method, &MethodStyle::method);
    return found != method_styles.end() ? found->style : Style{blue, Dash::dotted};
}

Style method_style(std::string_view method, std::size_t variant) {
    const Style own = method_style(method);
    const std::size_t round = variant / dash_count % 3;
    return {lightened(own.color, 0.25 * static_cast<double>(round)),
            static_cast<Dash>((static_cast<std::size_t>(own.dash) + variant) % dash_count)};
}

Style nth_style(std::size_t index) {
    return {hues.at(index % hues.size()), static_cast<Dash>(index / hues.size() % dash_count)};
}

} // namespace stepwell::draw

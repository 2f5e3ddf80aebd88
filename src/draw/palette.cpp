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

// The commonest methods have those colours. The rest have the farthest from them and each other in CIELAB,
// and a dash as well.
constexpr auto method_styles = std::to_array<MethodStyle>({
    {"euler", {vermilion}},
    {"semi-implicit-euler", {orange}},
    {"verlet", {green}},
    {"leapfrog", {sky}},
    {"midpoint", {pink}},
    {"heun", {wine}},
    {"rk4", {blue}},
    {"dopri5", {black}},
    {"yoshida4", {{153, 136, 255}, Dash::dashed}},
    {"pefrl", {{119, 51, 17}, Dash::dashed}},
    {"blanes-moan4", {{221, 153, 102}, Dash::dashed}},
    {"blanes-moan6", {{68, 51, 119}, Dash::dashed}},
    {"kahan-li8", {{0, 119, 0}, Dash::dashed}},
    {"backward-euler", {{255, 17, 102}, Dash::dashed}},
    {"implicit-midpoint", {{102, 102, 17}, Dash::dashed}},
    {"rodas5p", {{119, 187, 0}, Dash::dashed}},
    {"bs3", {{255, 119, 119}, Dash::dash_dot}},
    {"tsit5", {{255, 102, 238}, Dash::dash_dot}},
    {"dop853", {{51, 34, 170}, Dash::dash_dot}},
    {"rkn6", {{17, 102, 102}, Dash::dash_dot}},
    {"rkn12", {{136, 0, 136}, Dash::dash_dot}},
});

constexpr auto own_colors = std::to_array<Color>({{170, 0, 17},
                                                  {102, 0, 204},
                                                  {0, 136, 153},
                                                  {153, 119, 0},
                                                  {221, 0, 153},
                                                  {51, 102, 255},
                                                  {68, 102, 68}});

} // namespace

Color mixed(Color from, Color to, double fraction) {
    const auto mix = [fraction](std::uint8_t a, std::uint8_t b) {
        return static_cast<std::uint8_t>(a + (b - a) * fraction);
    };
    return {mix(from.red, to.red), mix(from.green, to.green), mix(from.blue, to.blue)};
}

// Viridis (van der Walt and Smith), from nine samples: lightness rises evenly, for colour-blind eyes too.
Color viridis(double fraction) {
    constexpr auto stops = std::to_array<Color>({{68, 1, 84},
                                                 {71, 45, 123},
                                                 {59, 82, 139},
                                                 {44, 114, 142},
                                                 {33, 145, 140},
                                                 {40, 174, 128},
                                                 {94, 201, 98},
                                                 {173, 220, 48},
                                                 {253, 231, 37}});
    const double position = std::clamp(fraction, 0.0, 1.0) * (stops.size() - 1);
    const std::size_t index = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    return mixed(stops.at(index), stops.at(index + 1), position - static_cast<double>(index));
}

Color lightened(Color color, double fraction) {
    return mixed(color, {255, 255, 255}, fraction);
}

Style method_style(std::string_view method) {
    const auto* found = std::ranges::find(method_styles, method, &MethodStyle::method);
    if (found != method_styles.end())
        return found->style;
    // The user's own: by its name, so that it looks the same in every picture.
    std::size_t hash = 0;
    for (const char letter : method)
        hash = ((31 * hash) + static_cast<unsigned char>(letter)) % 1'000'003;
    return {own_colors.at(hash % own_colors.size()),
            hash / own_colors.size() % 2 == 0 ? Dash::dotted : Dash::dash_dot};
}

Style method_style(std::string_view method, std::size_t variant) {
    const Style own = method_style(method);
    const std::size_t round = variant / dash_count % 3;
    return {lightened(own.color, 0.25 * static_cast<double>(round)),
            static_cast<Dash>((static_cast<std::size_t>(own.dash) + variant) % dash_count)};
}

Style apart_from(std::span<const Style> taken, Style style) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(own_colors, style.color) - own_colors.begin());
    for (std::size_t i = 0; i < own_colors.size() && place < own_colors.size(); ++i)
        if (const Color color = own_colors.at((place + i) % own_colors.size());
            std::ranges::count(taken, color, &Style::color) == 0)
            return {color, style.dash};
    return style;
}

Style nth_style(std::size_t index) {
    return {hues.at(index % hues.size()), static_cast<Dash>(index / hues.size() % dash_count)};
}

} // namespace stepwell::draw

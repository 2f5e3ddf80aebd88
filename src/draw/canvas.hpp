// The surface on which every picture is painted. Qt, SVG and the page each implement it.
#pragma once

#include "draw/figure.hpp"
#include "draw/geometry.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace stepwell::draw {

inline constexpr Color ink{34, 34, 34};
inline constexpr Color faint_ink{105, 105, 105};
inline constexpr Color paper{255, 255, 255};
inline constexpr Color no_color{0, 0, 0, 0};

enum class Theme : std::uint8_t { light, dark };

/// Pictures are painted in the light theme's colours. The dark theme keeps each hue and turns its lightness
/// over.
Color themed(Color color, Theme theme);

/// Its ends are flat and its joins round.
struct Pen {
    Color color = no_color;
    double width = 1;
    Dash dash = Dash::solid;
};

/// The lengths of line and gap in turn, in widths of the pen. Empty for a solid line.
std::span<const double> dash_pattern(Dash dash);

struct Image {
    int width = 0;
    int height = 0;
    std::vector<Color> pixels{}; ///< row by row from the top: the bytes R, G, B, A, not premultiplied
};

/// Coordinates are pixels from the top left corner. They are finite, and near the picture: painters cut their
/// shapes first. Edges are smoothed. An implementation passes each colour but an image's through `themed`,
/// and draws nothing in a colour whose alpha is 0.
class Canvas {
public:
    Canvas() = default;
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;
    virtual ~Canvas() = default;

    virtual void fill_rect(const Rect& rect, Color color) = 0;
    /// What is inside an odd number of the outlines.
    virtual void fill_path(std::span<const std::vector<Point>> outlines, Color color) = 0;
    virtual void stroke_path(std::span<const Point> points, const Pen& pen) = 0;
    virtual void stroke_segments(std::span<const Segment> segments, const Pen& pen) = 0;
    virtual void draw_circles(std::span<const Circle> circles, Color fill, const Pen& edge) = 0;
    /// Stretched to `rect`, with no smoothing.
    virtual void draw_image(const Rect& rect, const Image& image) = 0;
    /// One line of UTF-8 with no control character, never markup. `start` is the left end of its baseline,
    /// and `size` the font's size in pixels. Text that reads `upward` is turned about `start`.
    virtual void draw_text(Point start, std::string_view text, int size, Color color, bool upward) = 0;
    [[nodiscard]] virtual double text_width(std::string_view text, int size) const = 0;
    /// From now on nothing is drawn outside `rect`. It takes the place of the one before.
    virtual void clip(const std::optional<Rect>& rect) = 0;

    Theme theme = Theme::light;
};

} // namespace stepwell::draw

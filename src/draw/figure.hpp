// A plot as plain data.
#pragma once

#include "draw/geometry.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stepwell::draw {

struct Color {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    std::uint8_t alpha = 255;

    friend bool operator==(const Color&, const Color&) = default;
};

enum class Dash : std::uint8_t { solid, dashed, dotted, dash_dot };

struct Style {
    Color color;
    Dash dash = Dash::solid;

    friend bool operator==(const Style&, const Style&) = default;
};

struct Range {
    double low = 0;
    double high = 0;
};

/// A `region` is closed outlines with gaps between them. What is inside an odd number of them is tinted.
enum class Shape : std::uint8_t { line, points, line_and_points, bars, region };

struct Series {
    std::string name{}; ///< in the legend, unless empty
    Style style{};
    Shape shape = Shape::line;
    /// In the axes' units. One that isn't finite (or, on a log axis, positive) leaves a gap. For bars: the
    /// centres, evenly spaced, and the heights.
    std::vector<Point> points{};
    std::vector<Point> marks{}; ///< events, drawn as diamonds
    /// The truth: drawn wide and under the others, and an automatic range is judged against it.
    bool reference = false;
    /// Series with the same number show the same thing, so one far beyond the others has exploded.
    std::size_t quantity = 0;
};

struct Axis {
    std::string name{};
    std::string unit{}; ///< empty for a plain number
    bool log = false;
    std::optional<Range> range{}; ///< absent: fits the data, leaving out a series' explosion
};

/// A labelled dashed line across the plot: a budget, a limit, the time from which a reference is unknown.
struct Guide {
    enum class At : std::uint8_t { x, y };
    At at = At::y;
    double value = 0;
    std::string label{};
};

/// Values on a grid, shown as colours.
struct Field {
    Axis value{};
    std::vector<double> x{}; ///< cell centres, ascending
    std::vector<double> y{};
    std::vector<double> cells{}; ///< cells[j * x.size() + i]; NaN is left blank
};

/// All text is shown as it is, never as markup.
struct Figure {
    std::string name{}; ///< for --which and the file name
    std::string title{};
    std::string note{}; ///< before the legend
    Axis x{};
    Axis y{};
    std::vector<Series> series{}; ///< a later one covers an earlier one
    std::vector<Guide> guides{};
    std::optional<Field> field{};
    bool equal_aspect = false;
    bool y_down = false; ///< y grows down the picture, as in most games
    /// No frame, text or smoothing. A point lands on column int(u * (width - 1)) and row
    /// height - 1 - int(v * (height - 1)), where u and v are its fractions of the axes' ranges.
    bool bare = false;
    std::optional<Color> background{}; ///< absent: white, or black if bare
    int width = 1280;
    int height = 720;
};

} // namespace stepwell::draw

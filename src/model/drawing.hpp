// [[plot]] and [scene]: how a scenario asks to be drawn. `RowEvaluator` (model.hpp) computes the nodes.
#pragma once

#include "model/graph/graph.hpp"
#include "model/units/units.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stepwell::model {

struct Color {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;

    bool operator==(const Color&) const = default;
};

/// In SI units, low < high.
struct Range {
    double low = 0;
    double high = 0;
};

/// One scalar along an axis.
struct Coordinate {
    std::string label; ///< as written: "t", "r.x", "energy/m"
    NodeId node = 0;
    Unit unit;
};

/// Drawn once for each run.
struct Curve {
    std::string label;
    Coordinate x; ///< time, but for `phase`, `path` and `section`
    Coordinate y;
    /// Index into Model::groups if the curve is a whole state, velocity or output; always so for `error`.
    std::optional<std::size_t> group;
};

struct Plot {
    enum class Kind : std::uint8_t {
        values,  ///< y over time
        error,   ///< the group's distance from the reference over time
        drift,   ///< y over its first value (less its first value, if that is 0), over time
        phase,   ///< y against x
        path,    ///< y against x at equal aspect
        section, ///< y against x at each firing
    };

    std::string name; ///< safe as a file name
    std::string title;
    Kind kind = Kind::values;
    std::vector<Curve> curves; ///< at least one; their y may differ in dimension only for `drift`
    std::optional<std::array<int, 2>> size; ///< width and height in pixels
    std::optional<Range> x_range;
    std::optional<Range> y_range;
    bool log = false;          ///< a logarithmic y axis; the default for `error`
    std::vector<Color> colors; ///< of the series in the order drawn, repeating; empty: each method's own
    std::optional<Color> background;
    bool points = false; ///< a point a row instead of a line
    /// Without it there are no axes, text or reference, and the ranges fill the picture: a point is the pixel
    /// at column int(fraction of x_range * (width - 1)) and row height - 1 - int(fraction of y_range *
    /// (height - 1)).
    bool frame = true;
    std::optional<std::size_t> event; ///< of a section, as in `Model::reaction`; absent: all
    std::optional<NodeId> after;      ///< the time at which a section starts, of parameters
};

/// x, y, z in SI units; z is the constant 0 in a flat scene.
using ScenePoint = std::array<NodeId, 3>;

/// Drawn in this order: discs, rods, springs, bodies.
struct Scene {
    enum class Up : std::uint8_t { y, minus_y, z }; ///< which axis points up the screen

    /// A body (in its method's colour unless it has one, with a ring at the reference) or a disc (scenery).
    struct Ball {
        ScenePoint at{};
        std::optional<NodeId> radius; ///< in the scene's units; a body without one is a marker
        std::optional<Color> color;
        std::string label;
        bool trail = false; ///< bodies have one unless the file says otherwise
    };
    struct Link {
        ScenePoint from{};
        ScenePoint to{};
        std::optional<Color> color;
    };

    std::size_t dimensions = 2; ///< 2 or 3
    Unit unit;                  ///< of every position and radius
    Up up = Up::y;
    std::optional<Range> x_range; ///< what to show at first; absent: fit the motion
    std::optional<Range> y_range;
    std::vector<Ball> discs;
    std::vector<Link> rods;
    std::vector<Link> springs;
    std::vector<Ball> bodies; ///< may be empty: then choose them as if there were no [scene]
};

} // namespace stepwell::model

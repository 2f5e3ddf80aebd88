// [[plot]] and [scene]: how a scenario asks to be drawn. `RowEvaluator` (model.hpp) computes the nodes.
#pragma once

#include "model/domain.hpp"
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
    Unit unit{};
    std::optional<std::size_t> column{}; ///< of the row, read in place of the node
    std::size_t stride = 1;              ///< columns from one element to the next
};

/// Drawn once for each run.
struct Curve {
    std::string label;
    Coordinate x; ///< time, in a plot over time
    Coordinate y;
    /// Index into Model::groups if the curve is a whole state, velocity or output; always so for `error`.
    std::optional<std::size_t> group{};
    /// With indices, it has a point for each element at one time, instead of one for each time.
    Domain domain{};
};

struct Plot {
    enum class Kind : std::uint8_t {
        values,  ///< y over time
        error,   ///< the group's distance from the reference over time
        drift,   ///< y over its first value (less its first value, if that is 0), over time
        phase,   ///< y against x
        path,    ///< y against x at equal aspect
        section, ///< y against x at each firing
        profile, ///< y against its one index, at several times
        field,   ///< y as colours over its first two indices, or over its one index and time
    };

    std::string name; ///< safe as a file name
    std::string title;
    std::string note; ///< which elements it leaves out
    Kind kind = Kind::values;
    std::vector<Curve> curves; ///< at least one; their y may differ in dimension only for `drift`
    std::optional<std::array<int, 2>> size; ///< width and height in pixels
    std::optional<Range> x_range;
    std::optional<Range> y_range; ///< of a field, that of its colours
    bool log = false;             ///< a logarithmic y axis; the default for `error`
    std::vector<Color> colors;    ///< of the series in the order drawn, repeating; empty: each method's own
    std::optional<Color> background;
    bool points = false; ///< a point a row instead of a line
    /// Without it there are no axes, text or reference, and the ranges fill the picture: a point is the pixel
    /// at column int(fraction of x_range * (width - 1)) and row height - 1 - int(fraction of y_range *
    /// (height - 1)).
    bool frame = true;
    std::optional<std::size_t> event; ///< of a section, as in `Model::reaction`; absent: all
    std::optional<NodeId> after;      ///< the time at which a section starts, of parameters
    std::vector<NodeId> times;        ///< of a profile, of parameters; empty: spread over the run

    [[nodiscard]] bool spans_indices() const { return kind == Kind::profile || kind == Kind::field; }
};

/// x, y, z in SI units; z is the constant 0 in a flat scene.
using ScenePoint = std::array<NodeId, 3>;

/// Drawn in this order: discs, rods, springs, bodies. Each entry stands for one at each element of its
/// domain.
struct Scene {
    /// More of one entry have no trails unless the file asks for them.
    static constexpr std::size_t most_trailed = 16;

    enum class Up : std::uint8_t { y, minus_y, z }; ///< which axis points up the screen

    /// A body (in its method's colour unless it has one, with a ring at the reference) or a disc (scenery).
    struct Ball {
        ScenePoint at{};
        std::optional<NodeId> radius; ///< in the scene's units; a body without one is a marker
        std::optional<Color> color;
        std::vector<std::string> labels; ///< of the first elements
        bool trail = false;
        Domain domain;
    };
    struct Link {
        ScenePoint from{};
        ScenePoint to{};
        std::optional<Color> color;
        Domain domain;
    };

    std::size_t dimensions = 2; ///< 2 or 3
    Unit unit;                  ///< of every position and radius
    Up up = Up::y;
    std::optional<Range> x_range; ///< what to show at first; absent: fit the motion
    std::optional<Range> y_range;
    std::optional<Range> z_range;
    std::vector<Ball> discs;
    std::vector<Link> rods;
    std::vector<Link> springs;
    std::vector<Ball> bodies; ///< may be empty: then choose them as if there were no [scene]
};

} // namespace stepwell::model

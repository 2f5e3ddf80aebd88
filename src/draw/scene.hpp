// What a scenario looks like at one instant: its [scene], or one that suits the shape of its state.
#pragma once

#include "draw/elements.hpp"
#include "draw/ranges.hpp"
#include "model/model.hpp"

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::draw {

/// In SI units; z is 0 in a flat scene.
using Position = std::array<double, 3>;
using Bounds = std::array<Extent, 3>;

struct Ball {
    Position at{};
    double radius = 0; ///< 0 for a body that is only a marker
};

struct Link {
    Position from{};
    Position to{};
};

/// A contact's plane or wall. Its spheres are among the discs.
struct Barrier {
    enum class Kind : std::uint8_t { half_space, sheet, wall };
    Kind kind = Kind::half_space;
    Position first{};  ///< a point of the plane, or one end of the wall
    Position second{}; ///< the plane's normal, or the other end
};

/// In the order of `Scene::parts`, and of each part's elements.
struct Pose {
    std::vector<Ball> discs;
    std::vector<Link> rods;
    std::vector<Link> springs;
    std::vector<Ball> bodies;
    std::vector<Barrier> barriers;
    std::vector<double> cells{}; ///< if the scene is a plot. Their bounds are those of y
};

struct SceneAxis {
    std::string name;
    model::Unit unit;
    bool shown = true; ///< false if it only keeps unrelated bodies apart
};

class Scene {
public:
    Scene(const model::Model& model, std::span<const model::Override> overrides);

    [[nodiscard]] const model::Scene& parts() const { return parts_; }
    [[nodiscard]] const std::array<SceneAxis, 3>& axes() const { return axes_; }
    /// Whether the axes show different things, so that each has its own scale.
    [[nodiscard]] bool stretched() const { return stretched_; }
    /// If the bodies keep to level or upright lines, the axis across those. A trail along a line would hide
    /// itself, so it streams along this axis.
    [[nodiscard]] std::optional<std::size_t> stream_axis() const { return stream_axis_; }

    /// The profile or field that stands for the scene, if the state is an indexed scalar. There are then no
    /// parts.
    [[nodiscard]] const std::optional<model::Plot>& plot() const { return plot_; }

    /// `row` holds the model's columns.
    Pose pose(double t, std::span<const double> row);
    /// This fraction of the way from one row to another.
    Pose pose(double t, const std::vector<double>& before, const std::vector<double>& after, double weight);
    /// Widens the bounds of a motion to the scenery near it.
    void include_scenery(Bounds& bounds, const Pose& pose) const;

private:
    class Builder;

    model::Scene parts_;
    std::vector<Barrier> barriers_; ///< `pose` fills in where they are
    std::array<SceneAxis, 3> axes_;
    bool stretched_ = false;
    std::optional<std::size_t> stream_axis_;
    std::optional<model::RowEvaluator> evaluate_;
    std::optional<model::Plot> plot_;
    std::optional<ElementReader> read_cells_;
};

/// Calls `visit(part, its items)` for each of a scene's entries.
template <class Part, class Item>
void each_part(const std::vector<Part>& parts, const std::vector<Item>& items,
               std::invocable<const Part&, std::span<const Item>> auto visit) {
    std::size_t first = 0;
    for (const Part& part : parts) {
        visit(part, std::span(items).subspan(first, part.domain.count()));
        first += part.domain.count();
    }
}

void include(Bounds& bounds, const Ball& ball);
/// The bodies, the ends of rods and springs, and the cells.
void include(Bounds& bounds, const Pose& pose);
/// How far the pose's furthest body is from a point, along any one axis. Infinite if one is lost.
double reach_of(const Pose& pose, const Position& from);
/// Whether showing these bodies too would leave the motion a good part of the pane.
bool stays_near(const Pose& pose, const Bounds& motion, bool stretched);
Position middle_of(const Bounds& bounds);
/// The longest side.
double size_of(const Bounds& bounds);

inline double dot(const Position& a, const Position& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
/// a + scale * b
inline Position moved(const Position& a, double scale, const Position& b) {
    return {a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]};
}
/// The point of the barrier's surface that is nearest to `to`.
Position nearest_point(const Barrier& barrier, const Position& to);

} // namespace stepwell::draw

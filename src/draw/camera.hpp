// From a scene's positions to pixels.
#pragma once

#include "draw/figure.hpp"
#include "draw/scene.hpp"

namespace stepwell::draw {

/// How the user has moved the view from the one that fits the motion.
struct Viewpoint {
    double zoom = 1;
    Point pan;          ///< of the scene's middle, in sizes of the frame
    double yaw = -0.6;  ///< about the upward axis, in radians; only in three dimensions
    double pitch = 0.4; ///< looking down

    /// Keeps `fixed`, counted from the frame's middle in sizes of the frame, where it is.
    void zoom_by(double factor, Point fixed);
    void turn_by(double more_yaw, double more_pitch);
};

/// A parallel projection. Pixels count from the middle of the frame, with y downward.
class Camera {
public:
    Camera(const Scene& scene, Bounds bounds, const Viewpoint& viewpoint, double width, double height);

    Point operator()(const Position& position) const;
    /// For radii.
    [[nodiscard]] double pixels_per_unit() const { return pixels_per_unit_; }
    /// In a flat scene, the position under a pixel.
    [[nodiscard]] Position position_at(Point pixel) const;
    /// Grows towards the viewer.
    [[nodiscard]] double nearness(const Position& position) const;
    /// What fits the frame at first; no side is empty.
    [[nodiscard]] const Bounds& bounds() const { return bounds_; }

private:
    void look_flat(const Scene& scene, double width, double height);
    void look_into_space(const Scene& scene, const Viewpoint& viewpoint, double side);

    Bounds bounds_;
    Position middle_{};
    Position right_{}; ///< pixels a unit along each of the scene's axes
    Position down_{};
    Position near_{};
    Point pan_;
    double pixels_per_unit_ = 1;
};

} // namespace stepwell::draw

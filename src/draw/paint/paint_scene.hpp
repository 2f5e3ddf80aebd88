// Scenes on a canvas.
#pragma once

#include "draw/camera.hpp"
#include "draw/canvas.hpp"
#include "draw/scene.hpp"
#include "draw/trail.hpp"

#include <optional>
#include <vector>

namespace stepwell::draw {

/// One run at one instant.
struct Actor {
    Style style;
    double age = 0; ///< as in `Footprint`; later footprints aren't drawn
    Pose pose;
    const Trails* trails = nullptr;
    std::optional<Pose> truth{}; ///< drawn as rings
};

struct Shot {
    Bounds bounds{};
    Viewpoint viewpoint{};
    std::vector<Actor> actors{}; ///< at least one
    const Trails* true_trails = nullptr;
    double stream_time = 1; ///< how much simulated time a streaming trail shows
};

/// Draws inside `box`, with text `em` pixels high.
void paint_scene(Canvas& canvas, const Scene& scene, const Shot& shot, const Rect& box, double em);

/// The reference's mark, as in a scene.
void draw_ring(Canvas& canvas, const Rect& box, Circle ring, double em);

} // namespace stepwell::draw

// The fixed part of a drawn scene: its grid and its obstacles.
#pragma once

#include "draw/camera.hpp"
#include "draw/paint/lettering.hpp"
#include "draw/scene.hpp"

#include <vector>

namespace stepwell::draw {

/// A scene seen in one part of a canvas.
struct Stage {
    const Scene& scene;
    Camera camera;
    Rect box;                           ///< nothing is drawn outside it
    Point middle;                       ///< of the camera's frame
    double em;                          ///< the height of text, in pixels
    mutable std::vector<Rect> labels{}; ///< drawn so far

    Point operator()(const Position& position) const { return middle + camera(position); }
};

/// Grid lines with their values, or in three dimensions the far sides of a box.
void paint_grid(Canvas& canvas, const Stage& stage);
/// Planes, walls and discs.
void paint_scenery(Canvas& canvas, const Stage& stage, const Pose& pose);
void paint_scenery_labels(Canvas& canvas, const Stage& stage, const Pose& pose);
/// Text centred on `at`, unless it would run into an earlier label.
void draw_label(const Lettering& lettering, const Stage& stage, Point at, std::string_view text);

} // namespace stepwell::draw

// The fixed part of a drawn scene: its grid and its obstacles.
#pragma once

#include "draw/camera.hpp"
#include "draw/scene.hpp"

#include <QPainter>
#include <QRectF>
#include <QString>

#include <vector>

namespace stepwell::draw {

/// A scene seen in one part of a canvas.
struct Stage {
    const Scene& scene;
    Camera camera;
    QRectF box;                           ///< nothing is drawn outside it
    QPointF middle;                       ///< of the camera's frame
    double em;                            ///< the height of text, in pixels
    mutable std::vector<QRectF> labels{}; ///< drawn so far

    QPointF operator()(const Position& position) const {
        const Point pixel = camera(position);
        return middle + QPointF(pixel.x, pixel.y);
    }
};

/// Grid lines with their values, or in three dimensions the far sides of a box.
void paint_grid(QPainter& painter, const Stage& stage);
/// Planes, walls and discs.
void paint_scenery(QPainter& painter, const Stage& stage, const Pose& pose);
void paint_scenery_labels(QPainter& painter, const Stage& stage, const Pose& pose);
/// Text centred on `at`, unless it would run into an earlier label.
void draw_label(QPainter& painter, const Stage& stage, QPointF at, const QString& text);
/// A circle of any size, cut to the box, in the painter's pen and brush.
void draw_disc(QPainter& painter, const QRectF& box, QPointF centre, double radius);

} // namespace stepwell::draw

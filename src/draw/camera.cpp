#include "draw/camera.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace stepwell::draw {
namespace {

Bounds framed_bounds(const Scene& scene, Bounds bounds) {
    if (const auto& range = scene.parts().x_range)
        bounds[0] = {range->low, range->high};
    if (const auto& range = scene.parts().y_range)
        bounds[1] = {range->low, range->high};
    if (const auto& range = scene.parts().z_range)
        bounds[2] = {range->low, range->high};
    const double size = size_of(bounds);
    const bool in_space = scene.parts().dimensions == 3;
    for (Extent& side : bounds) {
        const double at_rest = side.magnitude() > 1e-150 ? side.magnitude() : 1;
        double least = size > 1e-150 ? size * (in_space ? 0.3 : 1e-3) : at_rest;
        if (scene.stretched())
            least = side.span() > 1e-12 * at_rest ? 0 : at_rest;
        least = std::max(least, 1e-12 * side.magnitude());
        if (side.span() < least)
            side = {side.middle() - least / 2, side.middle() + least / 2};
    }
    return bounds;
}

} // namespace

void Viewpoint::zoom_by(double factor, Point fixed) {
    factor = std::clamp(zoom * factor, 1e-3, 1e9) / zoom;
    zoom *= factor;
    pan = {fixed.x + (pan.x - fixed.x) * factor, fixed.y + (pan.y - fixed.y) * factor};
}

void Viewpoint::turn_by(double more_yaw, double more_pitch) {
    yaw += more_yaw;
    pitch = std::clamp(pitch + more_pitch, -std::numbers::pi / 2, std::numbers::pi / 2);
}

Camera::Camera(const Scene& scene, Bounds bounds, const Viewpoint& viewpoint, double width, double height)
    : bounds_(framed_bounds(scene, bounds)), middle_(middle_of(bounds_)),
      pan_{viewpoint.pan.x * width, viewpoint.pan.y * height} {
    if (scene.parts().dimensions == 3)
        look_into_space(scene, viewpoint, viewpoint.zoom * std::min(width, height));
    else
        look_flat(scene, viewpoint.zoom * width, viewpoint.zoom * height);
}

void Camera::look_flat(const Scene& scene, double width, double height) {
    constexpr double filled = 0.88;
    double across = filled * width / bounds_[0].span();
    double upward = filled * height / bounds_[1].span();
    if (!scene.stretched())
        across = upward = std::min(across, upward);
    right_ = {across, 0, 0};
    down_ = {0, scene.parts().up == model::Scene::Up::minus_y ? upward : -upward, 0};
    pixels_per_unit_ = upward;
}

void Camera::look_into_space(const Scene& scene, const Viewpoint& viewpoint, double side) {
    // Right-handed: with the view not turned, `east` points right, `north` into the screen and `up` up.
    const model::Scene::Up named = scene.parts().up;
    const double sign = named == model::Scene::Up::minus_y ? -1 : 1;
    const Position east{1, 0, 0};
    const Position north = named == model::Scene::Up::z ? Position{0, 1, 0} : Position{0, 0, -sign};
    const Position up = named == model::Scene::Up::z ? Position{0, 0, 1} : Position{0, sign, 0};
    const Position away = moved(moved({}, std::sin(viewpoint.yaw), east), std::cos(viewpoint.yaw), north);
    right_ = moved(moved({}, std::cos(viewpoint.yaw), east), -std::sin(viewpoint.yaw), north);
    down_ = moved(moved({}, -std::cos(viewpoint.pitch), up), -std::sin(viewpoint.pitch), away);
    near_ = moved(moved({}, std::sin(viewpoint.pitch), up), -std::cos(viewpoint.pitch), away);

    // The scale doesn't depend on the direction, so turning doesn't zoom.
    const Position spans{bounds_[0].span(), bounds_[1].span(), bounds_[2].span()};
    pixels_per_unit_ = side / std::sqrt(dot(spans, spans));
    for (std::size_t axis = 0; axis < spans.size(); ++axis) {
        const double scale =
            scene.stretched() ? side / std::numbers::sqrt3 / spans.at(axis) : pixels_per_unit_;
        right_.at(axis) *= scale;
        down_.at(axis) *= scale;
        near_.at(axis) *= scale;
    }
}

Point Camera::operator()(const Position& position) const {
    const Position offset = moved(position, -1, middle_);
    return {pan_.x + dot(right_, offset), pan_.y + dot(down_, offset)};
}

Position Camera::position_at(Point pixel) const {
    return {middle_[0] + (pixel.x - pan_.x) / right_[0], middle_[1] + (pixel.y - pan_.y) / down_[1], 0};
}

double Camera::nearness(const Position& position) const {
    return dot(near_, moved(position, -1, middle_));
}

} // namespace stepwell::draw

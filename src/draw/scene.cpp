#include "draw/scene.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::draw {

Pose Scene::pose(double t, std::span<const double> row) {
    auto value = (*evaluate_)(t, row).begin();
    const auto next_position = [&value] { return Position{*value++, *value++, *value++}; };
    Pose pose{std::vector<Ball>(parts_.discs.size()), std::vector<Link>(parts_.rods.size()),
              std::vector<Link>(parts_.springs.size()), std::vector<Ball>(parts_.bodies.size()), barriers_};
    for (std::vector<Ball>* balls : {&pose.discs, &pose.bodies})
        for (Ball& ball : *balls)
            ball = {next_position(), std::abs(*value++)};
    for (std::vector<Link>* links : {&pose.rods, &pose.springs})
        for (Link& link : *links)
            link = {next_position(), next_position()};
    for (Barrier& barrier : pose.barriers)
        barrier = {barrier.kind, next_position(), next_position()};
    return pose;
}

void Scene::include_scenery(Bounds& bounds, const Pose& pose) const {
    const Position middle = middle_of(bounds);
    const double reach = size_of(bounds) > 0 ? 2 * size_of(bounds) : HUGE_VAL;
    const auto include_if_near = [&](const Position& point) {
        if (const Position gap = moved(point, -1, middle); std::sqrt(dot(gap, gap)) <= reach)
            include(bounds, Ball{point});
    };
    for (const Ball& disc : pose.discs) {
        const Position outward = moved(middle, -1, disc.at);
        const double distance = std::sqrt(dot(outward, outward));
        if (distance + disc.radius <= 2 * reach)
            include(bounds, disc);
        else
            include_if_near(moved(disc.at, disc.radius / distance, outward));
    }
    for (const Barrier& barrier : pose.barriers)
        include_if_near(nearest_point(barrier, middle));
}

void include(Bounds& bounds, const Ball& ball) {
    for (std::size_t axis = 0; axis < bounds.size(); ++axis)
        if (std::abs(ball.at.at(axis)) + ball.radius < 1e150) // squares of the bounds stay finite
            bounds.at(axis).include({ball.at.at(axis) - ball.radius, ball.at.at(axis) + ball.radius});
}

void include(Bounds& bounds, const Pose& pose) {
    for (const Ball& body : pose.bodies)
        include(bounds, body);
    for (const std::vector<Link>* links : {&pose.rods, &pose.springs}) {
        for (const Link& link : *links) {
            include(bounds, Ball{link.from});
            include(bounds, Ball{link.to});
        }
    }
}

Position middle_of(const Bounds& bounds) {
    return {bounds[0].middle(), bounds[1].middle(), bounds[2].middle()};
}

double size_of(const Bounds& bounds) {
    return std::max({bounds[0].span(), bounds[1].span(), bounds[2].span()});
}

Position nearest_point(const Barrier& barrier, const Position& to) {
    const Position offset = moved(to, -1, barrier.first);
    if (barrier.kind == Barrier::Kind::wall) {
        const Position along = moved(barrier.second, -1, barrier.first);
        return moved(barrier.first, std::clamp(dot(offset, along) / dot(along, along), 0.0, 1.0), along);
    }
    return moved(to, -dot(offset, barrier.second) / dot(barrier.second, barrier.second), barrier.second);
}

} // namespace stepwell::draw

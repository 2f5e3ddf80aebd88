#include "draw/scene.hpp"

#include <stepwell/clock.hpp>

#include <algorithm>
#include <cmath>

namespace stepwell::draw {

namespace {

std::size_t items_in(const auto& parts) {
    std::size_t count = 0;
    for (const auto& part : parts)
        count += part.domain.count();
    return count;
}

/// Calls `visit` with the position of each body and cell.
void each_position(const Pose& pose, std::invocable<const Position&> auto visit) {
    for (const Ball& body : pose.bodies)
        visit(body.at);
    for (const double cell : pose.cells)
        visit(Position{0, cell, 0});
}

} // namespace

Pose Scene::pose(double t, const std::vector<double>& before, const std::vector<double>& after,
                 double weight) {
    return weight < 1 && before.size() == after.size() ? pose(t, blend(before, after, weight))
                                                       : pose(t, after);
}

Pose Scene::pose(double t, std::span<const double> row) {
    if (read_cells_)
        return {.cells = (*read_cells_)(t, row)};
    auto value = (*evaluate_)(t, row).begin();
    const auto next_position = [&value] { return Position{*value++, *value++, *value++}; };
    Pose pose{std::vector<Ball>(items_in(parts_.discs)), std::vector<Link>(items_in(parts_.rods)),
              std::vector<Link>(items_in(parts_.springs)), std::vector<Ball>(items_in(parts_.bodies)),
              barriers_};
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
    for (const double cell : pose.cells)
        if (std::abs(cell) < 1e150)
            bounds[1].include(cell);
    for (const Ball& body : pose.bodies)
        include(bounds, body);
    for (const std::vector<Link>* links : {&pose.rods, &pose.springs}) {
        for (const Link& link : *links) {
            include(bounds, Ball{link.from});
            include(bounds, Ball{link.to});
        }
    }
}

double reach_of(const Pose& pose, const Position& from) {
    double reach = 0;
    each_position(pose, [&](const Position& at) {
        for (const double gap : moved(at, -1, from))
            reach = std::isnan(gap) ? HUGE_VAL : std::max(reach, std::abs(gap));
    });
    return reach;
}

bool stays_near(const Pose& pose, const Bounds& motion, bool stretched) {
    Bounds allowed;
    for (std::size_t axis = 0; axis < motion.size(); ++axis) {
        const Extent& side = motion.at(axis);
        const double room = 0.45 * (stretched ? side.span() : size_of(motion));
        allowed.at(axis) =
            side.empty() && axis != 1 ? Extent{0, 0} : Extent{side.low - room, side.high + room};
    }
    bool near = true;
    each_position(pose, [&](const Position& at) {
        for (std::size_t axis = 0; axis < at.size(); ++axis)
            near = near && at[axis] >= allowed[axis].low && at[axis] <= allowed[axis].high;
    });
    return near;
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

#include "draw/trail.hpp"

#include <algorithm>

namespace stepwell::draw {

Trails::Trails(const Scene& scene) : paths_(scene.parts().bodies.size()) {
    for (std::size_t body = 0; body < paths_.size(); ++body)
        if (scene.parts().bodies[body].trail)
            trailed_.push_back(body);
}

void Trails::add(double age, const Pose& pose) {
    constexpr std::size_t longest = 1200;
    for (const std::size_t body : trailed_) {
        std::deque<Footprint>& path = paths_[body];
        path.push_back({age, pose.bodies[body].at});
        if (path.size() > std::clamp<std::size_t>(3 * longest / trailed_.size(), 8, longest))
            path.pop_front();
    }
}

void Trails::mark(double age, const Position& at) {
    constexpr std::size_t most_marks = 40;
    marks_.push_back({age, at});
    if (marks_.size() > most_marks)
        marks_.pop_front();
}

} // namespace stepwell::draw

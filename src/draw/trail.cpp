#include "draw/trail.hpp"

#include "model/indexed_curves.hpp"

#include <algorithm>

namespace stepwell::draw {

Trails::Trails(const Scene& scene) {
    constexpr std::size_t most_of_a_part = 100;
    std::size_t first = 0;
    for (std::size_t part = 0; part < scene.parts().bodies.size(); ++part) {
        const std::size_t count = scene.parts().bodies[part].domain.count();
        const std::size_t picks = scene.parts().bodies[part].trail ? std::min(count, most_of_a_part) : 0;
        for (std::size_t k = 0; k < picks; ++k)
            paths_.push_back({part, first + model::spread_pick(k, picks, count)});
        first += count;
    }
}

void Trails::add(double age, const Pose& pose) {
    constexpr std::size_t longest = 1200;
    for (Trail& path : paths_) {
        path.prints.push_back({age, pose.bodies[path.body].at});
        if (path.prints.size() > std::clamp<std::size_t>(6 * longest / paths_.size(), 8, longest))
            path.prints.pop_front();
    }
}

void Trails::mark(double age, const Position& at) {
    constexpr std::size_t most_marks = 40;
    marks_.push_back({age, at});
    if (marks_.size() > most_marks)
        marks_.pop_front();
}

} // namespace stepwell::draw

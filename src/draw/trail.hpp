// Where the bodies of one run have lately been.
#pragma once

#include "draw/scene.hpp"

#include <deque>
#include <vector>

namespace stepwell::draw {

struct Footprint {
    double age = 0; ///< simulated time since the run's start, never negative
    Position at{};
};

/// Bounded: the oldest footprints and marks give way.
class Trails {
public:
    explicit Trails(const Scene& scene);

    void add(double age, const Pose& pose);
    /// Marks an event at one body.
    void mark(double age, const Position& at);

    /// One for each body; empty for a body without a trail.
    [[nodiscard]] const std::vector<std::deque<Footprint>>& paths() const { return paths_; }
    [[nodiscard]] const std::deque<Footprint>& marks() const { return marks_; }

private:
    std::vector<std::size_t> trailed_;
    std::vector<std::deque<Footprint>> paths_;
    std::deque<Footprint> marks_;
};

} // namespace stepwell::draw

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

struct Trail {
    std::size_t part = 0; ///< index into the scene's bodies
    std::size_t body = 0; ///< index into a pose's
    std::deque<Footprint> prints{};
};

/// Bounded: the oldest footprints and marks give way.
class Trails {
public:
    explicit Trails(const Scene& scene);

    void add(double age, const Pose& pose);
    /// Marks an event at one body.
    void mark(double age, const Position& at);

    [[nodiscard]] const std::vector<Trail>& paths() const { return paths_; }
    [[nodiscard]] const std::deque<Footprint>& marks() const { return marks_; }

private:
    std::vector<Trail> paths_;
    std::deque<Footprint> marks_;
};

} // namespace stepwell::draw

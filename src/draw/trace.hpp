// A curve of any length in constant memory.
#pragma once

#include "draw/figure.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace stepwell::draw {

/// Keeps every point up to `capacity`. Beyond that it keeps, of each stretch of consecutive points, the
/// first, the last and those with the extreme x and y, so no spike is lost. Points that aren't finite are
/// dropped.
class Trace {
public:
    /// Where x is time, it also keeps up to `capacity` / 4 points spread over it: a stretch of long steps
    /// would otherwise lose its shape to many short ones elsewhere.
    explicit Trace(std::size_t capacity = 16384, bool over_time = false);

    void add(Point point);
    /// In the order they were added.
    [[nodiscard]] std::vector<Point> points() const;
    /// Whether points were left out.
    [[nodiscard]] bool thinned() const { return stride_ > 1; }

private:
    struct Numbered {
        std::uint64_t index = 0;
        Point point;
    };
    /// First, last, left, right, bottom, top.
    using Extremes = std::array<Numbered, 6>;

    static Extremes extremes_of(const Numbered& only);
    static void widen(Extremes& extremes, const Numbered& next);
    static void append(std::vector<Numbered>& to, Extremes extremes);
    void thin();
    void spread(const Numbered& next);

    std::size_t capacity_;
    std::uint64_t count_ = 0;
    std::uint64_t stride_ = 1; ///< points in a stretch: a power of two
    std::vector<Numbered> kept_;
    Extremes open_{}; ///< of the unfinished stretch
    bool is_open_ = false;
    bool over_time_;
    std::vector<Numbered> spread_; ///< more than `spacing_` apart in x
    double spacing_ = 0;
};

} // namespace stepwell::draw

// A sweep's outcome against what was varied, in constant memory.
#pragma once

#include "draw/figure.hpp"
#include "draw/trace.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace stepwell::draw {

/// With one varied parameter: the outcome against it. With two: a map of the outcome (the mean in each
/// cell). With none given: a histogram, which is also the choice for more than two.
class SweepPlot {
public:
    /// Values are given in the axes' units. `sampled`: members are random draws, so they aren't joined.
    SweepPlot(Axis outcome, std::vector<Axis> varied, bool sampled);

    /// One member, with a value for each of `varied`. A failed member's outcome is NaN.
    void add(std::span<const double> varied, double outcome);
    [[nodiscard]] Figure figure(std::string title) const;

private:
    /// Equal bins that double in width whenever a value falls outside them.
    struct Bins {
        double low = 0;
        double width = 0;
        std::size_t count = 1;
    };
    struct Member {
        Point at;
        double outcome = 0;
    };
    struct Cell {
        double sum = 0;
        std::uint64_t members = 0;
    };

    [[nodiscard]] Bins bins_along(double Point::* coordinate, std::size_t most) const;
    void start_binning();
    void bin(const Member& member);
    void widen(bool along_x, bool downward);
    [[nodiscard]] Series curve() const;
    [[nodiscard]] Series histogram() const;
    [[nodiscard]] Field grid() const;
    [[nodiscard]] Field map() const;

    Axis outcome_;
    std::vector<Axis> varied_;
    bool sampled_;
    Trace curve_;
    bool has_gaps_ = false;       ///< a line must not bridge members that failed
    std::vector<Member> members_; ///< the first ones, until there are enough to lay out the bins
    Bins x_bins_;
    Bins y_bins_;
    std::vector<Cell> cells_;
};

} // namespace stepwell::draw

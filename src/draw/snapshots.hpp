// A curve through all elements of a domain, at a few times of one run.
#pragma once

#include "draw/elements.hpp"

#include <optional>
#include <span>
#include <vector>

namespace stepwell::draw {

struct TimeSpan {
    double start = 0;
    double duration = 0; ///< negative if the run goes backward
};

struct TimedRow {
    double t = 0;
    std::vector<double> row{};
};

/// In the axes' units.
struct Snapshot {
    double t = 0; ///< in seconds
    std::vector<Point> points;
};

/// When a plot wants its snapshots, in the order of the run. The last is the end, unless the file lists them.
std::vector<double> snapshot_times(const model::Model& model, const model::Plot& plot, TimeSpan span,
                                   std::span<const double> parameters);

class Snapshots {
public:
    /// The plot and its curve must outlive this.
    Snapshots(const model::Model& model, const model::Plot& plot, const model::Curve& curve, TimeSpan span,
              std::span<const double> parameters, std::size_t capacity);

    /// Keeps the first row at or after each of `snapshot_times`.
    void add_row(double t, std::span<const double> row);
    /// Those kept, and then the latest if some of the times are still to come.
    [[nodiscard]] std::vector<Snapshot> all(const TimedRow& latest) const;
    /// Of every element, in SI units.
    [[nodiscard]] std::vector<double> values(const TimedRow& latest) const {
        return y_(latest.t, latest.row);
    }

private:
    [[nodiscard]] Snapshot taken(double t, std::span<const double> row) const;

    model::Plot::Kind kind_;
    const model::Curve* curve_;
    double duration_;
    std::size_t capacity_;
    std::vector<double> times_;
    std::size_t next_ = 0;
    mutable std::optional<ElementReader> x_; ///< of a path. Reading only uses their scratch space
    mutable ElementReader y_;
    std::vector<Snapshot> kept_;
};

} // namespace stepwell::draw

// The curves of one run, for every plot.
#pragma once

#include "draw/figure.hpp"
#include "draw/snapshots.hpp"
#include "draw/trace.hpp"
#include "model/model.hpp"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace stepwell::draw {

inline bool is_over_time(const model::Plot& plot) {
    using Kind = model::Plot::Kind;
    return plot.kind == Kind::values || plot.kind == Kind::error || plot.kind == Kind::drift;
}

class RunRecorder {
public:
    /// One curve of one plot. Its points are in SI units.
    struct Track {
        model::Plot::Kind kind = model::Plot::Kind::values;
        const model::Group* group = nullptr; ///< of an error
        const model::Curve* curve = nullptr;
        std::array<bool, 2> computed{}; ///< whether x and y take the next values of the evaluator
        Trace line;
        std::optional<Snapshots> snapshots{}; ///< in place of the line, if the curve has a domain
        Trace marks{256};
        std::optional<double> first{};      ///< what a drift is measured from
        std::optional<std::size_t> event{}; ///< of a section
        std::optional<double> after{};
        double latest_error = 0;
        double largest_truth = 0; ///< the scale of what an error is measured from
    };

    /// The model and the plots must outlive this.
    RunRecorder(const model::Model& model, std::span<const model::Plot> plots, TimeSpan span,
                std::span<const model::Override> overrides, std::size_t capacity);

    void add_row(double t, std::span<const double> row, std::span<const double> reference);
    void add_firing(std::size_t source, double t, std::span<const double> row);

    /// Plot by plot, curve by curve.
    [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }
    /// Kept only if some track has snapshots.
    [[nodiscard]] const TimedRow& latest() const { return latest_; }

private:
    static Point point_of(Track& track, double t, std::span<const double> row, const double*& computed);

    const model::Model* model_;
    model::RowEvaluator evaluate_; ///< what the tracks can't read from the row
    std::vector<Track> tracks_;
    TimedRow latest_;
};

} // namespace stepwell::draw

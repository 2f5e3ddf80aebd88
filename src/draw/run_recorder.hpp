// The curves of one run, for every plot.
#pragma once

#include "draw/figure.hpp"
#include "draw/trace.hpp"
#include "model/model.hpp"

#include <optional>
#include <span>
#include <vector>

namespace stepwell::draw {

inline bool is_over_time(const model::Plot& plot) {
    return plot.kind != model::Plot::Kind::phase && plot.kind != model::Plot::Kind::path &&
           plot.kind != model::Plot::Kind::section;
}

class RunRecorder {
public:
    /// One curve of one plot. Its points are in SI units.
    struct Track {
        model::Plot::Kind kind = model::Plot::Kind::values;
        const model::Group* group = nullptr; ///< of an error
        Trace line;
        Trace marks{256};
        std::optional<double> first{};      ///< what a drift is measured from
        std::optional<std::size_t> event{}; ///< of a section
        std::optional<double> after{};
        double latest_error = 0;
        double largest_truth = 0; ///< the scale of what an error is measured from
    };

    RunRecorder(const model::Model& model, std::span<const model::Plot> plots,
                std::span<const model::Override> overrides, std::size_t capacity);

    void add_row(double t, std::span<const double> row, std::span<const double> reference);
    void add_firing(std::size_t source, double t, std::span<const double> row);

    /// Plot by plot, curve by curve.
    [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }

private:
    static Point point_of(Track& track, double t, double x, double y);

    model::RowEvaluator evaluate_; ///< x and y of each track
    std::vector<Track> tracks_;
};

} // namespace stepwell::draw
